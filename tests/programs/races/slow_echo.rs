// A test types into a child, and gives the echo 75 ms to reach the screen.
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

fn main() {
    let fixed = std::env::args().len() > 1;
    let mut child = Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    let (draw, screen) = mpsc::channel();
    thread::spawn(move || {
        let mut echo = [0; 6];
        output.read_exact(&mut echo).unwrap(); // late
        draw.send(echo).unwrap();
    });
    child.stdin.as_mut().unwrap().write_all(b"draft\n").unwrap();
    thread::sleep(Duration::from_millis(75));
    let shown = if fixed { screen.recv().ok() } else { screen.try_recv().ok() }; // does not wait
    child.wait().unwrap();
    assert_eq!(shown, Some(*b"draft\n"));
}
