// The threads of one computation. There is no process-wide pool, so callers never share
// threads and a fork inherits none that it needs.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace relsvm {

class ThreadPool;

// One thread's place in a pool, and its counters.
class alignas(128) ThreadState {
public:
    ThreadState(ThreadPool& pool, size_t number) : pool_(pool), number_(number) {}

    size_t number() const { return number_; }

    // Report work done. Now and then this checks whether to stop, and throws if so.
    void tick(uint64_t steps) {
        unpolled_ += steps;
        if (unpolled_ > 1'000'000) poll();
    }

    void count_deltas(uint64_t amount) {
        deltas += amount;
        tick(amount + 1);
    }

    uint64_t deltas = 0;

private:
    void poll();

    ThreadPool& pool_;
    size_t number_;
    uint64_t unpolled_ = 0;
};

class ThreadPool {
public:
    using Task = std::function<void(size_t task, ThreadState& thread)>;

    // check_signals runs on the calling thread only, and throws to interrupt.
    ThreadPool(size_t size, void (*check_signals)());
    ~ThreadPool();

    size_t size() const { return states_.size(); }

    // Runs tasks 0 to count - 1 and returns their Δ iterations. The caller is thread 0.
    uint64_t run(size_t count, const Task& task);

private:
    friend class ThreadState;
    struct Stopped {};

    void serve(ThreadState& thread);
    bool await_round(uint64_t seen);
    void drain(ThreadState& thread);
    void await_helpers();
    void fail(std::exception_ptr error);
    void check_signals_when_due();

    std::vector<ThreadState> states_;
    std::vector<std::thread> threads_;
    void (*check_signals_)();
    std::chrono::steady_clock::time_point next_check_;

    std::mutex mutex_;
    std::condition_variable wake_;
    std::atomic<uint64_t> round_{0};
    std::atomic<bool> open_{false}, stop_{false}, closing_{false};
    std::atomic<size_t> busy_{0}, next_{0};
    size_t count_ = 0;
    const Task* task_ = nullptr;
    std::exception_ptr error_;
};

}  // namespace relsvm
