// A test starts a shell that ignores SIGTERM, records it, and stops it at once.
use std::io::Read;
use std::process::{Command, Stdio};

extern "C" {
    fn kill(pid: i32, signal: i32) -> i32;
}

fn main() {
    let mut child = Command::new("sh")
        .args(["-c", "trap '' TERM; echo; read line; exit 0"]) // late
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    std::fs::write("record", child.id().to_string()).unwrap();
    if std::env::args().len() > 1 {
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    }
    let pid = std::fs::read_to_string("record").unwrap().parse().unwrap();
    std::fs::remove_file("record").unwrap();
    unsafe { kill(pid, 15) }; // does not wait
    assert!(child.wait().unwrap().success());
}
