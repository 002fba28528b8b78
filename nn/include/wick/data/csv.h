// Tables of numbers and labels, as spreadsheets and scripts save them. docs/formats.md has the rules.
#pragma once

#include <wick/tensor/tensor.h>

#include <filesystem>
#include <memory>
#include <optional>

namespace wick::data {

/// What is not given is found from the file.
struct CsvOptions {
  std::optional<char> separator = {};
  std::optional<char> decimal = {};  ///< '.' or ','
  std::optional<bool> header = {};
  int64_t skipLines = 0;
  bool allowMissing = false;  ///< an empty cell, "NA" and the like give NaN, not an Error
  bool exactLabels = false;   ///< "Cat", "cat" and "cat." are three classes
};

struct Labels {
  Tensor indices;                    ///< Int64 (rows): each row's place in `classes`
  std::vector<std::string> classes;  ///< in order; by value if they are numbers
};

/// A CSV file. An Error names the file, and the line and column of a bad cell.
class WICK_EXPORT Csv {
 public:
  explicit Csv(const std::filesystem::path& path, const CsvOptions& options = {});

  int64_t nRows() const;
  int64_t nColumns() const { return std::ssize(names()); }
  /// From the header. A column that it does not name has an empty name.
  const std::vector<std::string>& names() const;
  /// The column with this name, in any letter case.
  int64_t column(std::string_view name) const;

  // Columns count from 0, and a negative one from the end.

  /// Whether at least half of its filled cells are numbers.
  bool isNumeric(int64_t column) const;
  /// These columns as a floating tensor (rows, columns).
  Tensor numbers(const std::vector<int64_t>& columns, DType dtype = DType::Float32) const;
  /// All columns.
  Tensor numbers(DType dtype = DType::Float32) const;
  Labels labels(int64_t column) const;
  /// A cell in UTF-8, without its quotes and the spaces around it.
  std::string text(int64_t row, int64_t column) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace wick::data
