#include "thread_pool.hpp"

#include <algorithm>
#include <utility>

namespace relsvm {
namespace {

using Clock = std::chrono::steady_clock;
// A solver asks for its next row within microseconds; waking a sleeper takes longer than that.
constexpr auto SPIN_TIME = std::chrono::microseconds(500);
constexpr auto SIGNAL_INTERVAL = std::chrono::milliseconds(50);

}  // namespace

void ThreadState::poll() {
    unpolled_ = 0;
    if (pool_.stop_) throw ThreadPool::Stopped{};
    if (number_ == 0) pool_.check_signals_when_due();
}

ThreadPool::ThreadPool(size_t size, void (*check_signals)())
    : check_signals_(check_signals), next_check_(Clock::now() + SIGNAL_INTERVAL) {
    for (size_t number = 0; number < std::max<size_t>(size, 1); ++number)
        states_.emplace_back(*this, number);
}

ThreadPool::~ThreadPool() {
    {
        std::lock_guard lock(mutex_);
        closing_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

uint64_t ThreadPool::run(size_t count, const Task& task) {
    for (ThreadState& thread : states_) thread.deltas = 0;
    count_ = count;
    task_ = &task;
    next_ = 0;
    stop_ = false;

    const size_t wanted = std::min(size(), count);
    if (wanted > 1) {
        while (threads_.size() + 1 < wanted)
            threads_.emplace_back(&ThreadPool::serve, this, std::ref(states_[threads_.size() + 1]));
        {
            std::lock_guard lock(mutex_);
            open_ = true;
            ++round_;
        }
        wake_.notify_all();
    }
    drain(states_[0]);
    // A helper that arrives from now on finds the round closed, so a slow waker delays nobody.
    open_ = false;
    await_helpers();

    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    uint64_t deltas = 0;
    for (const ThreadState& thread : states_) deltas += thread.deltas;
    return deltas;
}

void ThreadPool::serve(ThreadState& thread) {
    for (uint64_t seen = 0; await_round(seen);) {
        seen = round_;
        ++busy_;
        if (open_) drain(thread);
        --busy_;
    }
}

bool ThreadPool::await_round(uint64_t seen) {
    const auto ready = [&] { return round_ != seen || closing_; };
    for (const auto until = Clock::now() + SPIN_TIME; !ready() && Clock::now() < until;)
        std::this_thread::yield();
    if (!ready()) {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, ready);
    }
    return !closing_;
}

void ThreadPool::drain(ThreadState& thread) {
    try {
        for (size_t task; !stop_ && (task = next_++) < count_;) (*task_)(task, thread);
    } catch (const Stopped&) {
    } catch (...) {
        fail(std::current_exception());
    }
}

void ThreadPool::await_helpers() {
    if (busy_ == 0) return;
    for (const auto spin_until = Clock::now() + SPIN_TIME; busy_ > 0;) {
        if (Clock::now() < spin_until) {
            std::this_thread::yield();
            continue;
        }
        std::this_thread::sleep_for(SPIN_TIME);
        try {
            if (!stop_) check_signals_when_due();
        } catch (...) {
            fail(std::current_exception());
        }
    }
}

void ThreadPool::fail(std::exception_ptr error) {
    std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    stop_ = true;
}

void ThreadPool::check_signals_when_due() {
    if (Clock::now() < next_check_) return;
    check_signals_();
    next_check_ = Clock::now() + SIGNAL_INTERVAL;
}

}  // namespace relsvm
