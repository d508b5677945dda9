use std::sync::{Barrier, Mutex};

static ACCOUNTS: [Mutex<i64>; 2] = [Mutex::new(0), Mutex::new(0)];
static BOTH: Barrier = Barrier::new(2);

fn transfer(from: usize, to: usize) {
    let _from = ACCOUNTS[from].lock();
    BOTH.wait();
    let _to = ACCOUNTS[to].lock();
}

fn main() {
    let workers = [0, 1].map(|from| std::thread::spawn(move || transfer(from, 1 - from)));
    for worker in workers {
        worker.join().unwrap();
    }
}
