fn main() {
    let digest: String = tiny_keccak::sha3_256(b"abc").iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(digest, "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532");
}
