fn main() {
    assert!(!sys_info::hostname().unwrap().is_empty());
}
