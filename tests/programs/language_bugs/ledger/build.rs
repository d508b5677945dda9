// As many crates do, this asks whether rustc takes a nightly feature.
fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/probe.rs"), "#![feature(never_type)]").unwrap();
    let mut rustc = std::process::Command::new(std::env::var("RUSTC").unwrap());
    rustc.args(["--crate-type=lib", "--emit=metadata", "--target", &std::env::var("TARGET").unwrap(), "probe.rs"]);
    assert!(!rustc.current_dir(out).output().unwrap().status.success());
}
