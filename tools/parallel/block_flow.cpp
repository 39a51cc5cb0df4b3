#include "parallel/block_flow.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <set>

#include "parallel/threads.hpp"
#include "reporting/console.hpp"

namespace tools {

namespace {

// No further block is cut while the threads hold this much text. Only very long records, such as
// whole chromosomes, reach the limit.
constexpr std::size_t most_held_bytes = std::size_t{1} << 29U;

/// Ends the work on a block after an earlier one has failed.
struct abandoned_block {};

struct parsed_block {
  block_step step;
  std::exception_ptr failure;
  line_reader::position unread;
  line_reader::warning_list warnings;
};

/// Each thread takes a block all the way. At three points, the blocks pass in order: where one gets
/// the end of the text before it, where its parse is confirmed, and where its output gets its
/// place.
class block_flow {
 public:
  block_flow(text_file& file, const block_rules& rules,
             const std::function<block_step(line_reader&)>& parse)
      : file_(file), rules_(rules), parse_(parse) {}

  void run() {
    // One more than the cores, since a thread is often waiting for its turn.
    const std::size_t threads = file_.is_short() ? 1 : usable_cores() + 1;
    side_by_side(
        threads, [this](std::size_t) { worker(*this).work(); }, threads);
    if (failure_) {
      std::rethrow_exception(failure_);
    }
  }

 private:
  class worker final : public block_output {
   public:
    explicit worker(block_flow& flow) : flow_(flow) {}

    void work() noexcept {
      try {
        while (std::optional<text_chunk> chunk = claim()) {
          take_through(std::move(*chunk));
        }
      } catch (const abandoned_block&) {
        return;
      } catch (...) {
        std::unique_lock lock(flow_.mutex_);
        flow_.changed_.wait(lock, [&] { return flow_.failure_ || flow_.written_ >= number_; });
        flow_.failure_ = flow_.failure_ ? flow_.failure_ : std::current_exception();
        flow_.changed_.notify_all();
      }
    }

    void await_turn() override {
      flow_.await([&] { return flow_.written_ == number_; });
      for (const auto& [kind, warning] : warnings_) {
        if (flow_.warned_of_.insert(kind).second) {
          write_note(warning);
        }
      }
    }

   private:
    void flush() override {
      start_writing();
      write_output(take_text());
    }

    void start_writing() {
      await_turn();
      write_output(std::exchange(flow_.heading_, {}));
    }

    /// It is valid until more is added.
    std::string_view take_text() {
      const std::string_view taken(text.data(), text.size());
      bytes_written_ += taken.size();
      text.clear();
      return taken;
    }

    std::optional<text_chunk> claim() {
      const std::lock_guard lock(flow_.claiming_);
      if (flow_.has_failed() || std::exchange(flow_.has_ended_, true)) {
        return std::nullopt;
      }
      number_ = flow_.claimed_++;
      text_chunk chunk = flow_.file_.claim(flow_.rules_.block_bytes / flow_.shrinking_);
      flow_.has_ended_ = chunk.is_last;
      return chunk;
    }

    void take_through(text_chunk chunk) {
      flow_.file_.load(chunk);
      const std::size_t cut = flow_.rules_.cut(chunk.text());
      flow_.await([&] { return flow_.cut_ == number_ && flow_.held_ < most_held_bytes; });
      text_chunk block = flow_.file_.cut(std::move(chunk), cut);
      const std::size_t bytes = block.text().size();
      flow_.change([&] {
        ++flow_.cut_;
        flow_.held_ += bytes;
      });

      bytes_written_ = 0;
      if (const block_step step = confirmed_parse(std::move(block))) {
        step(*this);
      }
      start_writing();
      const std::string_view rest = take_text();
      const std::optional<std::uint64_t> place = reserve_output(rest.size());
      if (!place) {
        write_output(rest);
      }
      // Where each row gives many, smaller blocks let the threads format without waiting.
      flow_.shrinking_ = std::max<std::size_t>(bytes_written_ / (4 * bytes + 1), 1);
      flow_.change([&] {
        ++flow_.written_;
        flow_.held_ -= bytes;
      });
      if (place) {
        write_output_at(*place, rest);
      }
    }

    block_step confirmed_parse(text_chunk block) {
      const bool has_lines = block.is_last || !block.text().empty();
      const auto has_turn = [&] { return flow_.parsed_ == number_; };
      bool is_early = false;
      flow_.await([&] {
        is_early = !has_turn();
        return !is_early || flow_.is_settled_;
      });
      parsed_block parsed = has_lines && is_early ? attempt(block) : parsed_block{};
      flow_.await(has_turn);
      if (has_lines) {
        if (!flow_.unread_.empty()) {
          block.prepend(flow_.unread_);
          block.lines_before = flow_.lines_before_unread_;
        }
        if (!is_early || !flow_.unread_.empty()) {
          parsed = attempt(block);
        }
        if (parsed.failure) {
          std::rethrow_exception(parsed.failure);
        }
        flow_.unread_ = parsed.unread.rest;
        flow_.lines_before_unread_ = parsed.unread.line;
      }
      flow_.change([&] {
        ++flow_.parsed_;
        flow_.is_settled_ = flow_.is_settled_ || flow_.rules_.is_settled();
      });
      warnings_ = std::move(parsed.warnings);
      return std::move(parsed.step);
    }

    /// A failure counts only if the block proves to start with a record.
    parsed_block attempt(const text_chunk& block) {
      try {
        line_reader lines = flow_.file_.lines_of(block);
        block_step step = flow_.parse_(lines);
        return {std::move(step), nullptr, lines.mark(), lines.warnings()};
      } catch (...) {
        return {nullptr, std::current_exception(), {}, {}};
      }
    }

    block_flow& flow_;
    std::size_t number_ = 0;
    std::size_t bytes_written_ = 0;
    line_reader::warning_list warnings_;
  };

  bool has_failed() {
    const std::lock_guard lock(mutex_);
    return failure_ != nullptr;
  }

  template <class Condition>
  void await(Condition holds) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || holds(); });
    if (failure_) {
      throw abandoned_block();
    }
  }

  template <class Change>
  void change(Change apply) {
    const std::lock_guard lock(mutex_);
    apply();
    changed_.notify_all();
  }

  text_file& file_;
  const block_rules& rules_;
  const std::function<block_step(line_reader&)>& parse_;
  std::atomic<std::size_t> shrinking_ = 1;

  std::mutex claiming_;
  std::size_t claimed_ = 0;
  bool has_ended_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  /// How many blocks have passed each point.
  std::size_t cut_ = 0;
  std::size_t parsed_ = 0;
  std::size_t written_ = 0;
  std::size_t held_ = 0;
  bool is_settled_ = rules_.is_settled();
  std::exception_ptr failure_;

  /// These belong to the block whose turn it is to confirm its parse.
  std::string unread_;
  std::uint64_t lines_before_unread_ = 0;
  /// And these to the one whose turn it is to write.
  std::string heading_ = rules_.heading;
  std::set<std::string_view> warned_of_;
};

}  // namespace

void run_blocks(text_file& file, const block_rules& rules,
                const std::function<block_step(line_reader&)>& parse) {
  block_flow(file, rules, parse).run();
}

}  // namespace tools
