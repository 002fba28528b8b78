// Tables of numbers and labels, as spreadsheets and scripts save them. docs/csv.md has the rules.
#pragma once

#include <wick/tensor/tensor.h>

#include <filesystem>
#include <memory>
#include <optional>

namespace wick::data {

/// What is not given is found from the file.
struct CsvOptions {
  std::optional<char> separator = {};  ///< ' ' also takes columns that are aligned with several spaces or tabs
  std::optional<char> decimal = {};    ///< '.' or ','
  std::optional<bool> header = {};
  int64_t skipLines = 0;
  bool allowMissing = false;  ///< an empty field, "NA" and the like give NaN or the label -1, not an Error
  bool exactLabels = false;   ///< each spelling is a class: "Cat" and "cat", "007" and "7", and "NA" among words
};

struct Labels {
  Tensor indices;                    ///< Int64 (rows): each row's place in `classes`, or -1 if it is missing
  std::vector<std::string> classes;  ///< in order; by value if they are numbers
};

/// A CSV file. An Error names the file, and the line and column of a bad field.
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

  /// Whether at least half of its filled fields are numbers.
  bool isNumeric(int64_t column) const;
  /// How many of its fields are neither numbers nor missing.
  int64_t countText(int64_t column) const;
  /// These columns as a floating tensor (rows, columns).
  Tensor numbers(const std::vector<int64_t>& columns, DType dtype = DType::Float32) const;
  /// All columns.
  Tensor numbers(DType dtype = DType::Float32) const;
  Labels labels(int64_t column) const;
  /// A field in UTF-8, without its quotes and the spaces around it.
  std::string text(int64_t row, int64_t column) const;

  /// Lines of the file that are neither the header nor rows.
  struct PassedOver {
    enum class Kind { Skipped, Blank, Title, Units, RepeatedHeader, Totals, Note };
    Kind kind = Kind::Blank;
    int64_t line = 0;       ///< the first, from 1
    int64_t count = 1;      ///< of lines
    std::string text = {};  ///< its fields, with the separator between them; empty for skipped and blank lines
  };
  /// In the order of the file.
  const std::vector<PassedOver>& passedOver() const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace wick::data
