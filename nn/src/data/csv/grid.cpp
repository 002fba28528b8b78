#include "data/csv/grid.h"

#include "data/csv/fields.h"

#include <wick/detail/message.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace wick::data::csv {
namespace {

/// The header is among the first records, and columns are judged by the last.
constexpr size_t kLongestPreamble = 100;
constexpr size_t kSampleRecords = 100;
constexpr size_t kSampleColumns = 100;

/// Tells the records above a table from its rows, by which columns hold numbers.
class Survey {
 public:
  Survey(const std::vector<Record>& records, bool spaced) : records_(records), spaced_(spaced) {
    const size_t fields = usualWidth(records);
    for (const Record& record : records) {
      if (record.fields.size() == fields) width_ = std::max(width_, record.extent());
    }
    // Titles and the header would outvote the rows of a short table, so the sample is from its second half.
    const size_t count = std::min((records.size() + 1) / 2, kSampleRecords);
    for (size_t column = 0; column < width_; ++column) {
      if (isMostlyNumbers(records, column, count)) numeric_.push_back(column);
    }
  }

  size_t width() const { return width_; }

  /// Of the records before the first row that could name the columns, the one with the most different names.
  std::optional<size_t> findHeader(bool certain) const {
    std::optional<size_t> best;
    size_t mostNames = 0;
    for (size_t i = 0; i < std::min(records_.size(), kLongestPreamble); ++i) {
      const Record& record = records_[i];
      if (isSentence(record)) continue;
      if (2 * numbersIn(record) > (certain ? 0 : numeric_.size()) && !isSparse(record)) {
        return best || !(certain || countsColumns(i)) ? best : i;
      }
      if (isSparse(record) || numbersIn(record) > 0) continue;
      if (!certain && isLikeRows(i)) break;
      if (numeric_.empty()) return i;
      const size_t names = differentFields(record);
      // A title has as many words as the header only by chance, and it comes first.
      const bool followsTitle =
          best && (record.afterBlank || records_[*best].isComment() || (spaced_ && !isUnitsRow(record, false)));
      if (names > mostNames || (names == mostNames && followsTitle)) {
        best = i;
        mostNames = names;
      }
    }
    return certain ? best.value_or(0) : best;
  }

  /// A title or a note: it starts with text, and has fewer fields than a row.
  bool isNote(const Record& record) const {
    if (record[0].starts_with("# ") || isSentence(record)) return true;
    if (isMissing(record[0]) || isNumber(record[0])) return false;
    if ((record.fields.size() < width_ || (spaced_ && isNumeric(0))) && numbersIn(record) == 0) return true;
    return isSparse(record) && (isNumeric(0) || (record.filled() == 1 && !recurs(record, 0)));
  }

  /// Units that could be the values of a row, such as "L" for a size and "-" for a missing number, are a row.
  bool isUnitsRow(const Record& record, bool allowMissing) const {
    const auto& fields = record.fields;
    if (numbersIn(record) > 0 ||
        !std::ranges::all_of(fields, [](auto field) { return isUnit(field) || isMissing(field); }))
      return false;
    const auto hasUnit = [&](size_t column) { return !isMissing(record[column]) && !recurs(record, column); };
    const auto hasDash = [&](size_t column) { return record[column] == "-"; };
    return std::ranges::any_of(numeric_, hasUnit) ||
           (!allowMissing && std::ranges::any_of(numeric_, hasDash) && std::ranges::all_of(fields, isMissing));
  }

  /// Whether a record with these names could only be the header again, as in files that were joined.
  bool couldBeNoRow(const Record& names) const { return numeric_.empty() || numbersIn(names) < numeric_.size(); }

 private:
  bool isNumeric(size_t column) const { return std::binary_search(numeric_.begin(), numeric_.end(), column); }

  /// Where spaces separate fields, a title has as many as it has words.
  bool isSentence(const Record& record) const {
    return spaced_ && record.fields.size() != width_ && !isMissing(record[0]) && !isNumber(record[0]) &&
           (record.isComment() || isNumeric(0) || std::ranges::none_of(record.fields, isNumber));
  }

  /// Whether a row near it in the file has the same text in this column. Only the first columns are looked at, since
  /// each takes a pass over whole rows.
  bool recurs(const Record& record, size_t column) const {
    if (column >= kSampleColumns) return false;
    const size_t at = &record - records_.data();
    for (size_t i = at - std::min(at, kSampleRecords); i < std::min(records_.size(), at + kSampleRecords); ++i) {
      const Record& row = records_[i];
      if (row[column] == record[column] && row.fields != record.fields && !isSparse(row)) return true;
    }
    return false;
  }

  /// An index column has no name, so an empty first field does not count against a record.
  bool isSparse(const Record& record) const { return 2 * (record.filled() + (record[0].empty() ? 1 : 0)) <= width_; }

  size_t numbersIn(const Record& record) const {
    return std::count_if(numeric_.begin(), numeric_.end(), [&](size_t column) { return isNumber(record[column]); });
  }

  static size_t differentFields(const Record& record) {
    std::vector<std::string_view> fields = record.fields;
    std::erase(fields, std::string_view());
    std::sort(fields.begin(), fields.end());
    return std::unique(fields.begin(), fields.end()) - fields.begin();
  }

  /// Whether a record without numbers is a row all the same: they are missing, or its labels come again.
  bool isLikeRows(size_t i) const {
    const Record& record = records_[i];
    const auto missing = [&](size_t column) { return isMissing(record[column]); };
    if (!numeric_.empty() && std::all_of(numeric_.begin(), numeric_.end(), missing)) return true;
    // Without numbers, a line that comes again is a row if it is one label, or shares a label with other rows.
    const auto same = [&](const Record& row) { return row.fields == record.fields; };
    if (numeric_.empty() && std::ranges::count_if(records_, same) > 1) {
      for (size_t column = 0; column < width_; ++column) {
        if (width_ == 1 || recurs(record, column)) return true;
      }
    }
    std::vector<const Record*> rows;
    for (size_t later = i + 1; later < std::min(records_.size(), i + kSampleRecords); ++later) {
      const Record& row = records_[later];
      if (row.fields != record.fields && numbersIn(row) == numeric_.size()) rows.push_back(&row);
    }
    bool labelled = false;
    for (size_t column = 0; column < width_; ++column) {
      const auto repeats = [&](const Record* row) { return (*row)[column] == record[column]; };
      if (record[column].empty() || isNumeric(column)) continue;
      if (std::none_of(rows.begin(), rows.end(), repeats)) return false;
      labelled = true;
    }
    return labelled;
  }

  /// pandas names columns 0, 1, 2 and so on. A short row of whole numbers could be so by chance.
  bool countsColumns(size_t i) const {
    const Record& record = records_[i];
    const size_t first = record[0].empty() ? 1 : 0;
    bool fractions = false;
    for (size_t column = first; column < width_; ++column) {
      if (record[column] != std::to_string(column - first)) return false;
      fractions = fractions || records_.back()[column].find_first_of(".,") != std::string_view::npos;
    }
    return i + 1 < records_.size() && (first == 1 || width_ >= 8 || (width_ >= 3 && fractions));
  }

  const std::vector<Record>& records_;
  bool spaced_;
  size_t width_ = 0;
  std::vector<size_t> numeric_;
};

/// "Height" above "1,5" and "2,25" is one column with a decimal comma, or a title above two columns.
void requireClearComma(const std::vector<Record>& records) {
  if (records.size() < 2 || records[0].fields.size() != 1 || records[1].afterBlank) return;
  const auto couldBeOneNumber = [](const Record& record) {
    return record.fields.size() <= 2 && numberIn(message(record[0], ",", record[1]), ',');
  };
  require(!std::all_of(records.begin() + 1, records.end(), couldBeOneNumber), "line ", records[1].line,
          " could be two columns, or one with a decimal comma. For one, give ';' as the separator; for two, say that "
          "there is no header.");
}

/// Whether the last row's number is the sum of those above it, as far as rounding lets one tell. A sum of zeros says
/// nothing.
std::optional<bool> addsUp(const std::vector<Record>& rows, size_t column) {
  constexpr double kRounding = 0.015;
  if (!isNumber(rows.back()[column])) return std::nullopt;
  for (const char decimal : {'.', ','}) {
    const std::optional<double> total = numberIn(rows.back()[column], decimal);
    double sum = 0;
    double size = 0;
    for (size_t i = 0; total && i + 1 < rows.size(); ++i) {
      const double term = isMissing(rows[i][column]) ? 0 : numberIn(rows[i][column], decimal).value_or(0);
      sum += term;
      size += std::abs(term);
    }
    if (total && std::abs(sum - *total) <= kRounding * size) return size > 0 ? std::optional(true) : std::nullopt;
  }
  return false;
}

/// A spreadsheet's last row. Its label alone does not make it one: it must add up, or be unlike a row of data.
bool endsWithTotals(const std::vector<Record>& rows, size_t width) {
  const Record& last = rows.back();
  const auto allAbove = [&](size_t column, const auto& test) {
    return std::all_of(rows.begin(), rows.end() - 1, [&](const Record& row) { return test(row[column]); });
  };
  if (rows.size() <= 2 || !isTotalsLabel(last[0]) || !allAbove(0, std::not_fn(isTotalsLabel)) ||
      std::ranges::none_of(last.fields, isNumber)) {
    return false;
  }
  if (allAbove(0, [](std::string_view field) { return isNumber(field) || isMissing(field); })) return true;
  int64_t right = 0;
  int64_t wrong = 0;
  for (size_t column = 1; column < width; ++column) {
    const auto isLabel = [](std::string_view field) { return !field.empty() && !isNumber(field); };
    if (last[column].empty() && allAbove(column, isLabel)) return true;
    if (const std::optional<bool> sums = addsUp(rows, column)) ++(*sums ? right : wrong);
  }
  // Totals often stand beside means. But "sum" is also a common name for a row, so it takes more.
  return right > (folded(last[0]) == "sum" ? wrong : 0);
}

PassedOver passed(PassedOver::Kind kind, const Record& record, char separator) {
  PassedOver result{kind, record.line};
  for (size_t i = 0; i < record.extent(); ++i) result.text.append(i > 0 ? 1 : 0, separator).append(record[i]);
  result.count += std::ranges::count(result.text, '\n');
  return result;
}

/// Quoted empty fields from line `first` to before `end` are a row. Some programs write a blank row of several fields
/// so, which is taken for data only if values may be missing.
void addEmptyRows(Grid& grid, std::vector<Record> blanks, int64_t first, int64_t end, bool allowMissing) {
  const auto filled = std::ssize(grid.rows);
  const size_t width = grid.names.size();
  for (Record& blank : blanks) {
    if (blank.line >= first && blank.line < end && blank.fields.size() == width && (width == 1 || allowMissing)) {
      grid.rows.push_back(std::move(blank));
    } else {
      grid.passedOver.push_back({PassedOver::Kind::Blank, blank.line});
    }
  }
  std::ranges::inplace_merge(grid.rows, grid.rows.begin() + filled, {}, &Record::line);
}

void requireWidth(const Record& row, size_t width, bool hasHeader) {
  if (row.fields.size() >= width && row.extent() <= width) return;
  const size_t fields = row.fields.size() < width ? row.fields.size() : row.extent();
  fail("line ", row.line, ", column ", std::min(fields, width) + 1, ": the row has ", fields,
       fields == 1 ? " field" : " fields", ", but ", hasHeader ? "the header has " : "the others have ", width);
}

}  // namespace

bool isMostlyNumbers(const std::vector<Record>& records, size_t column, size_t most) {
  size_t filled = 0;
  size_t numbers = 0;
  for (size_t i = records.size() - std::min(most, records.size()); i < records.size(); ++i) {
    if (isMissing(records[i][column])) continue;
    ++filled;
    if (isNumber(records[i][column])) ++numbers;
  }
  return numbers > 0 && 2 * numbers >= filled;
}

Grid findGrid(Records records, const CsvOptions& options) {
  using Kind = PassedOver::Kind;
  std::vector<Record>& list = records.list;
  const char separator = records.separator.character;
  require(!list.empty(), "it is empty");
  if (separator == ',' && !options.header) requireClearComma(list);
  const Survey survey(list, separator == ' ');
  const std::optional<size_t> headerAt =
      options.header == false ? std::nullopt : survey.findHeader(options.header.has_value());

  Grid grid{std::vector<std::string>(survey.width()), {}, headerAt.has_value(), std::move(records.passedOver)};
  const auto pass = [&](Kind kind, const Record& record) {
    grid.passedOver.push_back(passed(kind, record, separator));
  };
  size_t first = 0;
  while (first < list.size() && (headerAt ? first < *headerAt : survey.isNote(list[first])))
    pass(Kind::Title, list[first++]);
  Record names;
  if (headerAt) {
    names = list[first++];
    grid.names.resize(std::max(names.extent(), std::min(names.fields.size(), survey.width())));
    for (size_t column = 0; column < grid.names.size(); ++column) grid.names[column] = names[column];
    if (grid.names[0].starts_with("# ")) grid.names[0].erase(0, 2);  // as NumPy's savetxt writes it
    if (first < list.size() && survey.isUnitsRow(list[first], options.allowMissing)) pass(Kind::Units, list[first++]);
  }
  const int64_t firstLine = first > 0 ? list[first - 1].line : 0;

  // Notes below the table count as such only after a blank line: a row that was cut short must not pass for one.
  size_t end = list.size();
  for (size_t i = list.size(); i > first && survey.isNote(list[i - 1]); --i) {
    if (list[i - 1].afterBlank) end = i - 1;
  }
  for (size_t i = end; i < list.size(); ++i) pass(Kind::Note, list[i]);
  const bool mayRepeat = headerAt && survey.couldBeNoRow(names);
  for (size_t i = first; i < end; ++i) {
    if (mayRepeat && list[i].fields == names.fields) {
      pass(Kind::RepeatedHeader, list[i]);
      continue;
    }
    requireWidth(list[i], grid.names.size(), grid.hasHeader);
    grid.rows.push_back(std::move(list[i]));
  }
  require(!grid.rows.empty(), "it has no rows of data");
  const bool totals = endsWithTotals(grid.rows, grid.names.size());
  if (totals) {
    pass(Kind::Totals, grid.rows.back());
    grid.rows.pop_back();
  }
  const int64_t endLine = totals || end < list.size() ? grid.rows.back().line : INT64_MAX;
  addEmptyRows(grid, std::move(records.quotedBlanks), firstLine, endLine, options.allowMissing);
  std::ranges::stable_sort(grid.passedOver, {}, &PassedOver::line);
  return grid;
}

}  // namespace wick::data::csv
