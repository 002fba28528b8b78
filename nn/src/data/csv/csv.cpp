#include "data/csv/fields.h"
#include "data/csv/grid.h"
#include "data/csv/separator.h"

#include <wick/data/csv.h>
#include <wick/detail/loading.h>
#include <wick/detail/text.h>
#include <wick/tensor/factories.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wick::data {
namespace {

using wick::detail::excerpt;

/// What the fields of a column say about its decimal mark.
struct MarkVotes {
  void count(std::string_view field, size_t row) {
    if (field.find_first_of(".,") == std::string_view::npos) {
      whole = whole || !field.empty();
      return;
    }
    const bool byPoint = csv::numberIn(field, '.').has_value();
    const bool byComma = csv::numberIn(field, ',').has_value();
    if (byPoint != byComma) ++(byPoint ? point : comma);
    if (byPoint && byComma && !unclearRow) unclearRow = row;
  }

  int64_t point = 0;
  int64_t comma = 0;
  bool whole = false;                ///< some field has no mark
  std::optional<size_t> unclearRow;  ///< the first like "1,234"
};

/// Spellings with the same key are one class. Short codes such as "a" and "A" stay apart.
std::string classKey(std::string_view field, bool exact) {
  std::string key = csv::folded(field);
  if (key.ends_with('.')) key.pop_back();
  return !exact && (key.size() > 2 || key == "no") ? key : csv::normalised(field);
}

csv::Records recordsOf(std::string& text, const CsvOptions& options) {
  size_t start = 0;
  int64_t line = 1;
  const auto skipLine = [&] {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
    ++line;
  };
  while (line <= options.skipLines && start < text.size()) skipLine();
  std::optional<char> separator = options.separator;
  // Excel's way to name the separator.
  if (text.compare(start, 4, "sep=") == 0 && text.find('\n', start) == start + 5 && (text[start + 4] & 0x80) == 0) {
    separator = separator.value_or(text[start + 4]);
    skipLine();
  }
  csv::Records records{csv::findSeparator(std::string_view(text).substr(start), separator)};
  if (line > 1) records.passedOver.push_back({Csv::PassedOver::Kind::Skipped, 1, line - 1});
  csv::splitRecords(text, start, line, records);
  return records;
}

}  // namespace

struct Csv::Content {
  Content(const std::filesystem::path& path, const CsvOptions& options)
      : path(path), options(options), text(loadText(path)) {
    wick::detail::readingFile(path, [&] {
      csv::Records records = recordsOf(text, options);
      separator = records.separator.character;
      grid = csv::findGrid(std::move(records), options);
      votes.resize(grid.names.size());
      for (size_t row = 0; row < grid.rows.size() && !options.decimal; ++row) {
        for (size_t column = 0; column < votes.size(); ++column) votes[column].count(field(row, column), row);
      }
    });
    for (const MarkVotes& column : votes) pointsOverCommas += column.point - column.comma;
  }

  std::string_view field(size_t row, size_t column) const { return grid.rows[row].fields[column]; }

  size_t wrap(int64_t column) const {
    const int64_t count = std::ssize(grid.names);
    require(column >= -count && column < count, path.string(), " has ", count, " columns, so there is no column ",
            column);
    return column < 0 ? column + count : column;
  }

  [[noreturn]] void failAt(size_t row, size_t column, const std::string& problem) const {
    int64_t line = grid.rows[row].line;
    for (size_t i = 0; i < column; ++i) line += std::count(field(row, i).begin(), field(row, i).end(), '\n');
    const std::string& name = grid.names[column];
    fail("cannot read ", path.string(), ": line ", line, ", column ", column + 1,
         name.empty() ? "" : " (" + excerpt(name) + ")", ": ", problem);
  }

  /// By the column's own fields, or else by the file's.
  char decimalOf(size_t column) const {
    if (options.decimal) return *options.decimal;
    const MarkVotes& own = votes[column];
    const int64_t lead = own.point != own.comma ? own.point - own.comma : pointsOverCommas;
    if (lead != 0 || !own.unclearRow) return lead < 0 ? ',' : '.';
    // Every mark has three digits after it. Beside numbers without one, it may well group thousands.
    const std::string_view unclear = field(*own.unclearRow, column);
    const bool point = unclear.find('.') != std::string_view::npos;
    if (point && (separator != ';' || !own.whole)) return '.';
    if (!point && separator == ';' && !own.whole) return ',';
    failAt(*own.unclearRow, column,
           excerpt(unclear) + " could have a decimal mark or a thousands mark. Say which is the decimal mark.");
  }

  double numberAt(size_t row, size_t column, char decimal, double largest) const {
    const std::string_view content = field(row, column);
    if (csv::isMissing(content)) {
      if (options.allowMissing) return NAN;
      failAt(row, column, content.empty() ? "the field is empty" : "the value is missing: " + excerpt(content));
    }
    const std::optional<double> number = csv::numberIn(content, decimal);
    if (number && std::abs(*number) <= largest) return *number;
    if (number) failAt(row, column, excerpt(content) + " is not finite, or too large for the dtype");
    if (csv::isNumber(content)) {
      failAt(row, column,
             message(excerpt(content), " is not a number with the decimal mark '", std::string(1, decimal), "'"));
    }
    const bool likeNames = row == 0 && (!grid.hasHeader || std::ranges::none_of(grid.rows[0].fields, csv::isNumber));
    const char* advice = !likeNames       ? ""
                         : grid.hasHeader ? ". If this row holds units or more names, remove it."
                                          : ". If this row names the columns, say that there is a header.";
    failAt(row, column, excerpt(content) + " is not a number" + advice);
  }

  std::filesystem::path path;
  CsvOptions options;
  std::string text;
  char separator = ',';
  csv::Grid grid;
  std::vector<MarkVotes> votes;
  int64_t pointsOverCommas = 0;
};

Csv::Csv(const std::filesystem::path& path, const CsvOptions& options) {
  const char separator = options.separator.value_or(',');
  require(separator != '"' && separator != '\n' && separator != '\0' && (separator & 0x80) == 0,
          "Csv: the separator must be an ASCII character other than a quote or a line end");
  require(!options.decimal || options.decimal == '.' || options.decimal == ',',
          "Csv: the decimal mark must be '.' or ','");
  require(options.skipLines >= 0, "Csv: skipLines must not be negative, but it is ", options.skipLines);
  content_ = std::make_shared<const Content>(path, options);
}

int64_t Csv::nRows() const { return std::ssize(content_->grid.rows); }

const std::vector<std::string>& Csv::names() const { return content_->grid.names; }

int64_t Csv::column(std::string_view name) const {
  std::vector<int64_t> exact;
  std::vector<int64_t> alike;
  std::string known;
  const std::string wanted = csv::caseless(csv::trimmed(name));
  for (int64_t i = 0; i < nColumns(); ++i) {
    if (names()[i] == name) exact.push_back(i);
    if (csv::caseless(names()[i]) == wanted) alike.push_back(i);
    if (i <= 20) known += (i == 0 ? "" : ", ") + (i < 20 ? excerpt(names()[i]) : "...");
  }
  const std::vector<int64_t>& found = exact.empty() ? alike : exact;
  require(found.size() == 1, content_->path.string(), found.empty() ? " has no column " : " has several columns ",
          excerpt(name), content_->grid.hasHeader ? ". Its columns are " + known + "." : ": it has no header");
  return found[0];
}

bool Csv::isNumeric(int64_t column) const { return csv::isMostlyNumbers(content_->grid.rows, content_->wrap(column)); }

int64_t Csv::countText(int64_t column) const {
  const size_t at = content_->wrap(column);
  return std::ranges::count_if(
      content_->grid.rows, [&](const csv::Record& row) { return !csv::isMissing(row[at]) && !csv::isNumber(row[at]); });
}

Tensor Csv::numbers(const std::vector<int64_t>& columns, DType dtype) const {
  require(isFloating(dtype), "Csv::numbers: the dtype must be floating, not ", dtype);
  const double largest = dtype == DType::Float64   ? std::numeric_limits<double>::max()
                         : dtype == DType::Float16 ? 65504
                                                   : std::numeric_limits<float>::max();
  std::vector<std::pair<size_t, char>> sources;
  sources.reserve(columns.size());
  for (const int64_t column : columns) {
    sources.emplace_back(content_->wrap(column), content_->decimalOf(content_->wrap(column)));
  }
  const Tensor result = empty({nRows(), std::ssize(columns)}, DType::Float64);
  auto* next = result.data<double>();
  for (int64_t row = 0; row < nRows(); ++row) {
    for (const auto& [column, decimal] : sources) *next++ = content_->numberAt(row, column, decimal, largest);
  }
  return result.to(dtype);
}

Tensor Csv::numbers(DType dtype) const {
  std::vector<int64_t> columns(nColumns());
  std::iota(columns.begin(), columns.end(), 0);
  return numbers(columns, dtype);
}

Labels Csv::labels(int64_t column) const {
  const size_t at = content_->wrap(column);
  const bool numeric = isNumeric(column);
  const char decimal = numeric ? content_->decimalOf(at) : '.';
  const bool exact = content_->options.exactLabels;
  // Numbers come first and by value, so that "2" is before "10" and, unless labels are exact, the same as "2.0".
  using Key = std::pair<double, std::string>;
  std::map<Key, std::map<std::string_view, std::vector<int64_t>>> rowsBySpelling;
  for (int64_t row = 0; row < nRows(); ++row) {
    const std::string_view field = content_->field(row, at);
    if (field.empty() || (numeric ? csv::isMissing(field) : !exact && csv::isMissingWord(field))) {
      if (content_->options.allowMissing) continue;
      content_->failAt(row, at,
                       message("the label is missing", field.empty() ? "" : ": " + excerpt(field),
                               field.empty() || numeric ? "" : ". If that is a class, ask for exact labels."));
    }
    const double number = numeric ? csv::numberIn(field, decimal).value_or(NAN) : NAN;
    // Past 2^53, different whole numbers are the same double.
    const bool byValue = std::abs(number) < 0x1p53;
    const Key key(byValue ? number : HUGE_VAL, byValue && !exact ? "" : classKey(field, exact));
    rowsBySpelling[key][field].push_back(row);
  }

  Labels result{full({nRows()}, -1, DType::Int64), {}};
  auto* indices = result.indices.data<int64_t>();
  for (const auto& [key, spellings] : rowsBySpelling) {
    // The class has its commonest spelling. Of those, the shortest; of those, the one with the fewest capitals.
    std::tuple<size_t, int64_t, std::string_view> best;
    for (const auto& [spelling, rows] : spellings) {
      for (const int64_t row : rows) indices[row] = std::ssize(result.classes);
      best = std::max(best, {rows.size(), -std::ssize(spelling), spelling});
    }
    result.classes.push_back(csv::normalised(std::get<2>(best)));
  }
  return result;
}

std::string Csv::text(int64_t row, int64_t column) const {
  require(row >= 0 && row < nRows(), content_->path.string(), " has ", nRows(), " rows, so there is no row ", row);
  return std::string(content_->field(row, content_->wrap(column)));
}

const std::vector<Csv::PassedOver>& Csv::passedOver() const { return content_->grid.passedOver; }

}  // namespace wick::data
