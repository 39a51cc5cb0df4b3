// Joins two CSV files on equal keys. Dictionaries number the right file's keys, and `find_all` on
// an index of their codes gives every partner of a left row.

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"
#include "formats/number.hpp"
#include "formats/text_list.hpp"
#include "matching/bounded_parts.hpp"
#include "matching/key_codes.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

// A row that lacks part of its key has its own side's kind, and so matches nothing.
enum row_kind : copse::row { whole_key, keyless_left, keyless_right };

template <class K>
void read_key(const tools::csv_reader& file, row_kind if_missing, tools::key_columns<K>& keys) {
  keys.kinds.push_back(whole_key);
  for (std::size_t i = 0; i < keys.columns.size(); ++i) {
    const std::string_view text = file.key(i);
    const bool missing = std::integral<K> ? tools::is_missing(text) : text.empty();
    keys.kinds.back() = missing ? if_missing : keys.kinds.back();
    if constexpr (std::integral<K>) {
      keys.columns[i].push_back(missing ? 0 : tools::parse_number<K>(text, file.here()));
    } else {
      keys.columns[i].emplace_back(text);
    }
  }
}

/// The right file, and all that has been written.
template <class K>
class file_join {
 public:
  file_join(tools::csv_reader& left_file, tools::csv_reader& right_file, copse::how how,
            tools::phase_clock& clock)
      : left_file_(left_file),
        how_(how),
        clock_(clock),
        right_(left_file.key_columns().size()),
        output_(left_file, pairs() ? &right_file : nullptr) {
    while (right_file.next()) {
      read_key(right_file, keyless_right, right_);
      right_cells_.push_back(pairs() ? tools::right_cells(right_file) : "");
      if (how == copse::how::outer) {
        right_keys_.push_back(tools::keys_as_left_cells(left_file, right_file));
      }
    }
    partnered_.resize(right_.size());
    clock.lap("read");
  }

  void run(const copse::context& device, bool checked) {
    const tools::key_codes<K> codes(device, right_);
    const copse::sorted_index<copse::row> index(device, codes.known());
    clock_.lap("build");
    for (copse::row row = 0; checked && row < right_.size(); ++row) {
      reference_[right_.at(row)].push_back(row);
    }
    std::size_t left_count = 0;
    for (; read_left(); left_count += left_.size()) {
      const copse::array<copse::row> left_codes = codes.find(left_);
      const std::vector<std::uint32_t> counts = index.count(left_codes).to_vector();
      const auto take = [&](std::size_t first, std::size_t size) {
        const std::vector<copse::row> partners =
            pairs() ? index.find_all(left_codes.slice(first, size)).rows.to_vector()
                    : std::vector<copse::row>();
        clock_.lap("search");
        write(first, {&counts[first], size}, partners, checked);
      };
      if (pairs()) {
        tools::in_bounded_parts(counts, take);
      } else {
        take(0, counts.size());
      }
    }
    for (std::size_t row = 0; row < right_keys_.size(); ++row) {
      if (!partnered_[row]) {
        output_.write(right_keys_[row], right_cells_[row]);
        ++written_;
      }
    }
    output_.flush();
    tools::write_note(
        fmt::format("rows: {} left, {} right, {} written", left_count, right_.size(), written_));
    if (checked) {
      check_.report();
    }
  }

 private:
  [[nodiscard]] bool pairs() const { return how_ != copse::how::semi && how_ != copse::how::anti; }

  /// Gives false at the end of the file.
  bool read_left() {
    left_ = tools::key_columns<K>(right_.columns.size());
    left_cells_.clear();
    while (!left_cells_.fills_batch() && left_file_.next()) {
      read_key(left_file_, keyless_left, left_);
      left_cells_.push_back(tools::left_cells(left_file_));
    }
    clock_.lap("read");
    return !left_cells_.empty();
  }

  /// The left rows from `first` on have `counts` partners. Those are listed if pairs are wanted.
  void write(std::size_t first, std::span<const std::uint32_t> counts,
             const std::vector<copse::row>& partners, bool checked) {
    if (checked) {
      check(first, counts, partners);
    }
    auto partner = partners.begin();
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::string_view cells = left_cells_[first + i];
      if (counts[i] == 0 ? how_ != copse::how::inner && how_ != copse::how::semi
                         : how_ == copse::how::semi) {
        output_.write(cells);
        ++written_;
      }
      for (const auto end = partner + (pairs() ? counts[i] : 0); partner != end; ++partner) {
        output_.write(cells, right_cells_[*partner]);
        partnered_[*partner] = true;
      }
    }
    written_ += partners.size();
    clock_.lap("write");
  }

  void check(std::size_t first, std::span<const std::uint32_t> counts,
             const std::vector<copse::row>& partners) {
    const std::vector<copse::row> none;
    std::vector<std::uint32_t> cpu_counts;
    std::vector<copse::row> cpu_partners;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const auto known = reference_.find(left_.at(first + i));
      const std::vector<copse::row>& rows = known == reference_.end() ? none : known->second;
      cpu_counts.push_back(static_cast<std::uint32_t>(rows.size()));
      cpu_partners.insert(cpu_partners.end(), rows.begin(), pairs() ? rows.end() : rows.begin());
    }
    check_.compare({counts.begin(), counts.end()}, cpu_counts);
    check_.compare(partners, cpu_partners);
    clock_.lap("check");
  }

  tools::csv_reader& left_file_;
  copse::how how_;
  tools::phase_clock& clock_;
  tools::key_columns<K> right_;
  tools::join_output output_;
  tools::text_list right_cells_;
  /// For an outer join, each right row's keys in the left columns.
  tools::text_list right_keys_;
  std::vector<bool> partnered_;
  tools::key_columns<K> left_{0};
  tools::text_list left_cells_;
  std::map<std::pair<copse::row, std::vector<K>>, std::vector<copse::row>> reference_;
  tools::answer_check check_;
  std::size_t written_ = 0;
};

int equi_join(cli::command_line& line) {
  // In the order of `copse::how`.
  const std::vector<std::string> hows{"inner", "left", "outer", "semi", "anti"};
  std::string left_path;
  std::string right_path;
  std::vector<std::string> on;
  std::string how = "inner";
  bool as_text = false;
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  line.repeated_option("--on", on, "A column of the key; repeat it for several", true);
  line.flag("--text", as_text, "Compare keys as text, not as integers");
  line.choice(
      "--how", how, hows,
      "Every pair of rows; also the left rows without a partner; also such right rows; only "
      "the left rows with a partner; or those with none");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  const copse::context device = line.open_device();
  clock.lap("start");
  tools::csv_reader left_file(left_path, on);
  tools::csv_reader right_file(right_path, on);
  const auto kind = static_cast<copse::how>(std::ranges::find(hows, how) - hows.begin());
  if (as_text) {
    file_join<std::string>(left_file, right_file, kind, clock).run(device, checked);
  } else {
    file_join<std::int64_t>(left_file, right_file, kind, clock).run(device, checked);
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Joins two CSV files on equal keys.", equi_join);
}
