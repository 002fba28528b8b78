#include "data/csv/records.h"

#include "data/csv/fields.h"

#include <wick/detail/message.h>

#include <algorithm>
#include <map>

namespace wick::data::csv {
namespace {

class Splitter {
 public:
  Splitter(std::string& text, size_t start, int64_t line, Separator separator)
      : text_(text), at_(start), line_(line), separator_(separator) {}

  void split(Records& records, size_t most) {
    std::vector<Record>& list = records.list;
    for (bool afterBlank = false; at_ < text_.size() && list.size() < most; ++line_) {
      Record record{line_, afterBlank, {}};
      record.fields.reserve(list.empty() ? 0 : std::min<size_t>(list.back().fields.size(), 64));
      sawQuote_ = false;
      do {
        record.fields.push_back(takeField(record.fields.size()));
      } while (takeSeparator());
      const bool fence = record.fields.size() == 1 && record[0].starts_with("```");
      afterBlank = record.filled() == 0 || fence;
      if (!afterBlank) {
        list.push_back(std::move(record));
      } else if (fence) {
        records.passedOver.push_back({PassedOver::Kind::Note, record.line, 1, std::string(record[0])});
      } else if (sawQuote_) {
        records.quotedBlanks.push_back(std::move(record));
      } else {
        passBlank(records.passedOver);
      }
    }
  }

 private:
  bool isSpace(size_t at) const { return text_[at] == ' ' || text_[at] == '\t'; }
  bool endsLine(size_t at) const { return at == text_.size() || text_[at] == '\n'; }
  bool endsField(size_t at) const {
    return endsLine(at) || (separator_.runs ? isSpace(at) : text_[at] == separator_.character);
  }

  void passBlank(std::vector<PassedOver>& passed) const {
    if (passed.empty() || passed.back().kind != PassedOver::Kind::Blank ||
        passed.back().line + passed.back().count != line_)
      passed.push_back({PassedOver::Kind::Blank, line_, 0});
    ++passed.back().count;
  }

  /// False at the end of a line, which it takes too.
  bool takeSeparator() {
    while (separator_.runs && isSpace(at_)) ++at_;
    const bool more = !endsLine(at_);
    if (at_ < text_.size() && !(more && separator_.runs)) ++at_;
    return more;
  }

  std::string_view takeField(size_t column) {
    while (isSpace(at_) && (separator_.runs || !endsField(at_))) ++at_;
    const size_t start = at_;
    const int64_t firstLine = line_;
    size_t end = start;
    if (separator_.character == ' ' && column == 0 && text_.compare(at_, 2, "# ") == 0) {
      // The mark of a comment, or of NumPy's header, is no field of its own.
      for (end = at_ += 2; isSpace(at_);) ++at_;
    } else if (text_[at_] == '"') {
      sawQuote_ = true;
      for (++at_; text_[at_] != '"' || text_[++at_] == '"'; ++at_) {
        require(at_ < text_.size(), "line ", firstLine, ", column ", column + 1, ": its quote is never closed");
        if (text_[at_] == '\n') ++line_;
        text_[end++] = text_[at_];
      }
    }
    for (; !endsField(at_); ++at_) {
      require(line_ == firstLine || text_[at_] == ' ', "line ", firstLine, ", column ", column + 1,
              ": its quote is not closed until line ", line_, ", in the middle of a field");
      text_[end++] = text_[at_];
    }
    return trimmed(std::string_view(text_).substr(start, end - start));
  }

  std::string& text_;
  size_t at_;
  int64_t line_;
  Separator separator_;
  bool sawQuote_ = false;
};

}  // namespace

size_t Record::filled() const { return fields.size() - std::count(fields.begin(), fields.end(), std::string_view()); }

size_t Record::extent() const {
  size_t count = fields.size();
  while (count > 0 && fields[count - 1].empty()) --count;
  return count;
}

void splitRecords(std::string& text, size_t start, int64_t line, Records& records, size_t most) {
  Splitter(text, start, line, records.separator).split(records, most);
}

size_t usualWidth(const std::vector<Record>& records) {
  // A record counts by its fields, so that a short table outweighs its titles, but one long line does not outweigh it.
  std::map<size_t, size_t> weights;
  for (const Record& record : records) weights[record.fields.size()] += std::min<size_t>(record.fields.size(), 3);
  std::pair<size_t, size_t> best;
  for (const auto& [width, weight] : weights) best = std::max(best, {weight, width});
  return best.second;
}

}  // namespace wick::data::csv
