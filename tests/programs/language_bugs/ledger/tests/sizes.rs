#[test]
fn a_large_file() {
    assert_eq!(ledger::bucket(3), 7);
    let found = ledger::usage(&[("small", 4096), ("image", 8 << 30)]).unwrap();
    assert_eq!(found["image"], 1 << 24);
}

#[test]
#[should_panic]
fn an_empty_file() {
    ledger::usage(&[("empty", 0)]).unwrap();
}
