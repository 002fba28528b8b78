#pragma once

#include "data/csv/records.h"

namespace wick::data::csv {

/// The table among a file's records.
struct Grid {
  std::vector<std::string> names;  ///< one for each column
  std::vector<Record> rows;        ///< each with at least as many fields
  bool hasHeader = false;
  std::vector<PassedOver> passedOver = {};
};

/// Leaves out titles, the header, a row of units, one of totals and closing notes. Throws on a row that is too short or
/// too long.
Grid findGrid(Records records, const CsvOptions& options);

/// Whether at least half of the fields that are not missing are numbers, in up to `most` records.
bool isMostlyNumbers(const std::vector<Record>& records, size_t column, size_t most = SIZE_MAX);

}  // namespace wick::data::csv
