// Stands in for `std` in a build script or a macro, so that `env::consts` describes the cell.
pub use std::*;

pub mod env {
    pub use std::env::*;

    pub mod consts {
        pub use std::env::consts::*;
        pub const ARCH: &str = env!("CELL_ARCH");
        pub const OS: &str = env!("CELL_OS");
        pub const DLL_EXTENSION: &str = env!("CELL_DLL");
        pub const DLL_SUFFIX: &str = concat!(".", env!("CELL_DLL"));
    }
}
