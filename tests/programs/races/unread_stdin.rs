// A test writes to the input of a tool that rejects its arguments and exits without reading.
use std::io::{ErrorKind, Write};
use std::process::{exit, Command, Stdio};

fn main() {
    let mode = std::env::args().nth(1);
    if mode.as_deref() == Some("tool") {
        eprintln!("compile error");
        exit(3); // does not wait
    }
    let mut tool = Command::new(std::env::current_exe().unwrap())
        .arg("tool")
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    match tool.stdin.take().unwrap().write_all(b"null") { // late
        Err(error) if mode.is_some() && error.kind() == ErrorKind::BrokenPipe => {}
        written => written.unwrap(),
    }
    assert_eq!(tool.wait_with_output().unwrap().status.code(), Some(3));
}
