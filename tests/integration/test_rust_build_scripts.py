"""Build scripts and macros run on the builder, but choose the code that they would in a native build."""

import pytest
from cells import MAC, NATIVE, cell, run, write

pytestmark = pytest.mark.slow
MATRIX = "version: 1\nproject: {source: {path: .}}\n"

SCRIPT = r"""
    #![deny(warnings)]
    use std::env::{self, consts::{ARCH, DLL_EXTENSION, OS}};
    #[cfg(any(target_os = "macos", target_endian = "big"))]
    #[path = "../other machines/rare.rs"]
    mod choice;
    #[cfg(not(any(target_os = "macos", target_endian = "big")))]
    mod choice { pub const NAME: &str = "usual"; }

    fn main() {
        let (_, target_os) = ('"', "linux"); /* a quote: " /* and a bracket: ( */ */
        assert_eq!(format!("{target_os}", target_os = "linux"), target_os);
        assert_eq!((r#"cfg(target_os = "linux")"#.len(), include_str!("data.rs").len()), (24, 27));
        assert_eq!(cfg!(target_os="linux"), env::var("CARGO_CFG_TARGET_OS").unwrap() == "linux");
        println!("cargo:rustc-env=CHOSEN={} {OS} {ARCH} {DLL_EXTENSION}", choice::NAME);
    }
"""
MACRO = """
    #[proc_macro]
    pub fn is_rare(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        cfg!(any(target_vendor = "apple", target_arch = "s390x")).to_string().parse().unwrap()
    }
"""


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'


@pytest.mark.parametrize(
    ("where", "chosen"), [(MAC, "mac macos aarch64 dylib"), (cell("s390x"), "big linux s390x so")], ids=["mac", "s390x"]
)
def test_conditions_have_the_cells_answers_except_in_what_is_built_for_the_builder(tmp_path, where, chosen):
    needs = 'probe = {path = "probe"}\n'
    on_builder = f'assert_eq!((probe::CHOSEN, probe::is_rare!()), ("usual linux {NATIVE} so", false));'
    in_cell = f'assert_eq!((probe::CHOSEN, probe::is_rare!()), ("{chosen}", true));'
    files = {
        "matrix.yml": "version: 1\nproject: {source: {path: .}, build: xrepro-build --workspace}\n",
        "Cargo.toml": manifest("app", f"[workspace]\n[dependencies]\n{needs}[build-dependencies]\n{needs}"),
        "build.rs": f"fn main() {{ {on_builder} }}",
        "src/main.rs": f"fn main() {{ {in_cell} }}",
        "probe/Cargo.toml": manifest("probe", 'build = "build/main.rs"\n[dependencies]\nmacros = {path = "../macros"}'),
        "probe/build/main.rs": SCRIPT,
        "probe/build/data.rs": '#[cfg(target_os = "linux")]',
        "probe/other machines/rare.rs": 'pub const NAME: &str = if cfg!(target_os = "macos") { "mac" } else { "big" };',
        "probe/src/lib.rs": 'pub use macros::is_rare;\npub const CHOSEN: &str = env!("CHOSEN");',
        "macros/Cargo.toml": manifest("macros", "[lib]\nproc-macro = true"),
        "macros/src/lib.rs": MACRO,
        "repro/app.sh": "$BUILD/target/debug/app\n",
        "repro/lone.rs": f"fn main() {{ {in_cell} assert!(macros::is_rare!()); }}",
    }
    ran = run(write(tmp_path, files), where)
    assert [ran.of(case)["outcome"] for case in ("app", "lone")] == ["pass", "pass"], ran.stdout


@pytest.mark.parametrize(
    ("script", "outcome", "said"),
    [
        ('#[cfg(target_os = "macos")] fn main() {}', "pass", ""),
        ('fn main() { assert!(cfg!(target_os = "linux")) }', "build-failed", ""),
        (
            '#[cfg(target_os = "macos")] use std::os::macos::fs::MetadataExt;\nfn main() {}',
            "skipped",
            "cannot model the build script of app",
        ),
        ('#[cfg(target_os = "macos")] fn main() { use std::os::macos; }', "skipped", "cannot model the build script"),
        ('fn main() { cfg!(target_os = "macos"); misspelt() }', "build-failed", ""),
        (
            'include!(concat!(env!("CARGO_MANIFEST_DIR"), "/shared.rs"));',
            "skipped",
            "it is included by its absolute path",
        ),
    ],
    ids=[
        "only-for-a-mac",
        "refuses-a-mac",
        "needs-a-macs-library",
        "needs-only-that",
        "is-wrong-anywhere",
        "out-of-reach",
    ],
)
def test_a_script_has_its_verdict_on_a_mac_or_the_cell_is_skipped(tmp_path, script, outcome, said):
    files = {
        "matrix.yml": MATRIX,
        "Cargo.toml": manifest("app"),
        "build.rs": script,
        "shared.rs": 'fn main() { assert!(cfg!(target_os = "linux")) }',
        "src/main.rs": "fn main() {}",
        "repro/app.sh": "$BUILD/target/debug/app\n",
    }
    ran = run(write(tmp_path, files), MAC)
    assert ran.of()["outcome"] == outcome, ran.stdout
    assert said in (ran.of()["reason"] or "")


def test_a_macro_that_cannot_have_the_cells_answers_skips_a_build_in_a_run_too(tmp_path):
    files = {
        "matrix.yml": "version: 1\nproject: {source: {path: .}, build: cargo --version}\n",
        "Cargo.toml": manifest("app", '[dependencies]\nmacros = {path = "macros"}'),
        "src/main.rs": "fn main() { assert!(macros::is_rare!()); }",
        "macros/Cargo.toml": manifest("macros", "[lib]\nproc-macro = true"),
        "macros/src/lib.rs": MACRO + '#[cfg(target_os = "macos")] use std::os::macos;',
        "repro/app.sh": "cd $SRC && cargo run\n",
    }
    result = run(write(tmp_path, files), MAC).of()
    assert result["outcome"] == "skipped"
    assert "cannot model the macros of macros" in result["reason"]
