#pragma once

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <deque>
#include <future>
#include <optional>

namespace ccsflow::bio {

/// Runs `work` on the items that `produce` gives, on `threads` threads, and hands them to `consume`
/// in their first order. `produce` returns an optional; it and `consume` run on the calling thread.
/// Only a few items per thread exist at a time, and an exception anywhere reaches the caller.
template <typename Produce, typename Work, typename Consume>
void process_in_order(int threads, const Produce& produce, const Work& work,
                      const Consume& consume) {
  if (threads <= 1) {
    while (auto item = produce()) {
      work(*item);
      consume(*item);
    }
    return;
  }
  using Item = typename decltype(produce())::value_type;
  std::deque<std::future<Item>> pending;
  const auto consume_first = [&] {
    Item item = pending.front().get();
    pending.pop_front();
    consume(item);
  };
  boost::asio::thread_pool pool(static_cast<std::size_t>(threads));
  while (auto item = produce()) {
    std::packaged_task<Item()> task([&work, own = std::move(*item)]() mutable {
      work(own);
      return std::move(own);
    });
    pending.push_back(task.get_future());
    boost::asio::post(pool, [run = std::move(task)]() mutable { run(); });
    if (std::ssize(pending) > std::ptrdiff_t{2} * threads) consume_first();
  }
  while (!pending.empty()) consume_first();
}

/// Calls `work(i)` for each i below `count`.
template <typename Work>
void for_each_index(int threads, std::size_t count, const Work& work) {
  std::size_t next = 0;
  process_in_order(
      threads, [&] { return next < count ? std::optional(next++) : std::nullopt; }, work,
      [](std::size_t) {});
}

}  // namespace ccsflow::bio
