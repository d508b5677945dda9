// A test sleeps for 50 ms, to let a writer queue for a lock before a reader tries it.
#include <cassert>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;

static std::mutex state;
static std::condition_variable changed;
static bool pending, checked;

static void try_to_write(bool patient) {
    std::unique_lock guard(state); // late
    pending = true;
    changed.notify_all();
    if (patient) changed.wait(guard, [] { return checked; });
    else changed.wait_for(guard, 200ms, [] { return false; });
    pending = false;
    changed.notify_all();
}

int main(int count, char **) {
    bool fixed = count > 1, acquired = false;
    auto writer = std::async(std::launch::async, try_to_write, fixed);
    std::this_thread::sleep_for(50ms); // does not wait
    if (fixed) {
        std::unique_lock guard(state);
        changed.wait(guard, [] { return pending; });
    }
    auto reader = std::async(std::launch::async, [&] {
        std::unique_lock guard(state);
        changed.wait(guard, [] { return !pending; });
        acquired = true;
    });
    std::this_thread::sleep_for(50ms);
    std::lock_guard guard(state);
    assert(!acquired);
    checked = true;
    changed.notify_all();
}
