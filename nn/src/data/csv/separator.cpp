#include "data/csv/separator.h"

#include "data/csv/fields.h"

#include <algorithm>
#include <memory>

namespace wick::data::csv {
namespace {

constexpr size_t kSampleBytes = size_t{1} << 20;

/// The start of a text, cut with one separator.
struct Trial {
  Trial(std::string_view text, Separator separator)
      : sample(std::make_unique<std::string>(text.substr(0, kSampleBytes))), records{separator} {
    try {
      splitRecords(*sample, 0, 1, records, 100);
    } catch (const Error&) {
      // The sample may end within quotes, and the records before still count.
    }
    // The words of comments would pass for columns.
    if (separator.character == ' ')
      std::erase_if(records.list, [](const Record& record) { return record.isComment(); });
    width = usualWidth(records.list);
    for (const Record& record : records.list) {
      if (width >= 2 && record.fields.size() == width) even.push_back(&record);
    }
  }

  static int64_t numbersIn(const Record& record) {
    return std::count_if(record.fields.begin(), record.fields.end(), isNumber);
  }

  /// How much it looks like a table: by even rows, and by fields that are numbers.
  double score() const {
    double total = 0;
    for (const Record* record : even)
      total += 1 + static_cast<double>(numbersIn(*record)) / static_cast<double>(record->filled());
    return even.empty() ? 0 : total / static_cast<double>(records.list.size());
  }

  template <class Test>
  bool hasField(const Test& test) const {
    return std::any_of(even.begin(), even.end(),
                       [&](const Record* record) { return std::ranges::any_of(record->fields, test); });
  }

  std::unique_ptr<std::string> sample;  ///< which the records point into
  Records records;
  size_t width = 0;
  std::vector<const Record*> even;  ///< the records of that width
};

/// Runs of spaces align columns, but a writer that puts one space between fields shows an empty field by two.
Trial trialOfSpaces(std::string_view text) {
  Trial runs(text, {' ', true});
  Trial single(text, {' ', false});
  const bool gaps = single.even.size() > runs.even.size() && single.width >= runs.width;
  return std::move(gaps ? single : runs);
}

bool isOneNumber(const Record& record) {
  std::string line;
  for (const std::string_view field : record.fields) line.append(field) += ' ';
  return isNumber(trimmed(line));
}

/// Whether text with no other separator is a table, and not one column of words or of numbers such as "1 234".
bool spacesMakeColumns(const Trial& spaces) {
  const std::vector<Record>& list = spaces.records.list;
  std::vector<const Record*> rows = spaces.even;
  std::erase_if(rows, [](const Record* record) { return Trial::numbersIn(*record) == 0; });
  if (rows.empty() || 2 * rows.size() < spaces.even.size()) return false;
  const Record* first = rows[0];
  const bool oneName = first != list.data() && !first->afterBlank && first[-1].fields.size() != spaces.width;
  const auto unevenRow = [&](const Record& record) {
    return record.fields.size() != spaces.width && isOneNumber(record);
  };
  if (std::ranges::all_of(rows, [](const Record* row) { return isOneNumber(*row); })) {
    return !oneName && std::ranges::none_of(list, unevenRow) && std::ranges::all_of(rows, [&](const Record* row) {
      return Trial::numbersIn(*row) == std::ssize(row->fields);
    });
  }
  const auto hasSeveral = [](const Record* row) { return Trial::numbersIn(*row) >= 2; };
  if (2 * std::ranges::count_if(rows, hasSeveral) > list.data() + list.size() - first) return true;
  // One number in a line may be part of a name, such as "Room 12".
  return !oneName && std::all_of(first, list.data() + list.size(), [&](const Record& record) {
    return record.fields.size() == spaces.width || record.afterBlank;
  });
}

/// Such as "1.5  2".
bool startsWithTwoNumbers(std::string_view field) {
  const size_t space = field.find(' ');
  if (space == field.npos || isNumber(field)) return false;
  const std::string_view rest = trimmed(field.substr(space));
  return isNumber(field.substr(0, space)) && isNumber(rest.substr(0, rest.find(' ')));
}

/// Whether the other separator is only a decimal comma, a tab among the spaces, or part of a title.
bool spacesOutdo(const Trial& spaces, const Trial& other) {
  const char separator = other.records.separator.character;
  const auto holdsOther = [&](std::string_view field) {
    return field.find(separator) != field.npos && !isNumber(field);
  };
  if (spaces.score() <= other.score()) return false;
  if (!other.hasField(isNumber) && 2 * other.even.size() <= other.records.list.size()) return true;
  // Every line is like "0,1 2 3": a label, and a list of numbers.
  if (separator == ',' && other.width == 2 && other.even.size() == other.records.list.size()) return false;
  return other.hasField(startsWithTwoNumbers) && !spaces.hasField(holdsOther) &&
         spaces.even[0] == spaces.records.list.data();
}

}  // namespace

Separator findSeparator(std::string_view text, std::optional<char> given) {
  if (given) return given == ' ' ? trialOfSpaces(text).records.separator : Separator{*given};
  std::optional<Trial> best;
  // The comma comes last and so loses a tie, since it has other uses.
  for (const char separator : {'\t', ';', '|', ','}) {
    if (text.substr(0, kSampleBytes).find(separator) == text.npos) continue;
    Trial trial(text, {separator});
    if (trial.score() > (best ? best->score() : 0)) best = std::move(trial);
  }
  const Trial spaces = trialOfSpaces(text);
  if (spacesMakeColumns(spaces) && (!best || spacesOutdo(spaces, *best))) return spaces.records.separator;
  return best ? best->records.separator : Separator{';'};
}

}  // namespace wick::data::csv
