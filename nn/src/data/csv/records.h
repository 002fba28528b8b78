// Cutting a text into records and fields.
#pragma once

#include <wick/data/csv.h>

namespace wick::data::csv {

using PassedOver = Csv::PassedOver;

struct Record {
  /// Empty past its end.
  std::string_view operator[](size_t i) const { return i < fields.size() ? fields[i] : std::string_view(); }
  size_t filled() const;
  /// The number of fields up to the last filled one.
  size_t extent() const;
  bool isComment() const { return (*this)[0].starts_with('#'); }

  int64_t line = 0;
  bool afterBlank = false;
  std::vector<std::string_view> fields;
};

struct Separator {
  char character = ',';
  bool runs = false;  ///< any run of spaces and tabs is one separator
};

struct Records {
  Separator separator;
  std::vector<Record> list = {};          ///< without blank ones
  std::vector<Record> quotedBlanks = {};  ///< such as `""`, which is how a writer marks an empty value
  std::vector<PassedOver> passedOver = {};
};

/// Adds the records from `start` on, until the list has `most`. The fields point into `text`, in which quotes are
/// undone.
void splitRecords(std::string& text, size_t start, int64_t line, Records& records, size_t most = SIZE_MAX);

/// The number of fields that the records of the table have, as opposed to titles and notes.
size_t usualWidth(const std::vector<Record>& records);

}  // namespace wick::data::csv
