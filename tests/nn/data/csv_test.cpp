#include "support/support.h"

#include <wick/data/csv.h>

using namespace test;
using namespace std::string_literals;
using wick::data::Csv;
using wick::data::CsvOptions;

namespace {

Csv csvOf(const std::string& text, const CsvOptions& options = {}) {
  const TemporaryFolder folder;
  writeFile(folder / "table.csv", text);
  return Csv(folder / "table.csv", options);
}

Tensor numbersOfCsv(const std::string& text, const CsvOptions& options = {}) {
  return csvOf(text, options).numbers(DType::Float64);
}

std::string inUtf16(const std::string& latin1, bool bigEndian) {
  std::string bytes;
  for (const char c : latin1) bytes += bigEndian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

using Texts = std::vector<std::string>;

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("a CSV file reads the same however it was saved") {
  const std::string rows = "1.5,-2,café\n1234.5,4,tea\n0.25,6,café\n";
  const std::string latin1 = "x\ty\tkind\r\n1,5\t-2\tcaf\xE9\r\n1234,5\t4\ttea\r\n0,25\t6\tcaf\xE9\r\n";
  const Texts files{
      "x,y,kind\n" + rows,
      rows,
      "\xEF\xBB\xBFx,y,kind\r1.5,-2,café\r\n1234.5,4,tea\r0.25,6,café",
      latin1,
      "\xFF\xFE" + inUtf16(latin1, false),
      "\xFE\xFF" + inUtf16(latin1, true),
      inUtf16(latin1, false),
      "x;y;kind\n1,5;-2;café\n1.234,5;4;tea\n0,25;6;café\n",
      "1,5;−2;café\n1\u00A0234,5;4;tea\n0,25;6;cafe\u0301\n",
      "sep=|\nx|y|kind\n1.5|(2)|café\n1,234.5|４|tea\n25%|$6|café\n",
      "\"x\", \"y\", \"kind\"\n\"1,5\", \"-2\", \"café\"\n\"1234,5\", 4 , tea\n\"0,25\", 6e0, café\n",
      "Drinks, by size\n\nx,y,kind\n\n1.5,-2,café\n  \n1234.5,4,tea\n,,\n0.25,6,café\n,,\n\nSource: the till\n",
      "Drinks,,,\nRows,3,,\nx,y,kind,\n1.5,-2,café,\n1234.5,4,tea,\n0.25,6,café,\n",
      "Drinks\n" + rows,
      "size,size,label\nx,y,kind\ncm,(count),\n" + rows,
      "x,y,kind\n-,-,\n" + rows + "Total,8,\n",
      "```csv\n# x,y,kind\n" + rows + "```\n",
      "x,y,kind\n1.5,-2,café\nx,y,kind\n1234.5,4,tea\n0.25,6,café\n",
  };
  for (const std::string& file : files) {
    CAPTURE(file);
    const Csv csv = csvOf(file);
    REQUIRE(csv.nColumns() == 3);
    CHECK(csv.names() == (file.find('y') == file.npos ? Texts(3) : Texts{"x", "y", "kind"}));
    CHECK((csv.isNumeric(0) && csv.isNumeric(1) && !csv.isNumeric(-1)));
    CHECK_EQUAL(csv.numbers({0, 1}), tensor({1.5, -2, 1234.5, 4, 0.25, 6}, {3, 2}));
    CHECK(csv.labels(2).classes == Texts{"café", "tea"});
    CHECK_EQUAL(csv.labels(2).indices, tensor({0, 1, 0}));
  }
}

TEST_CASE("quotes keep separators, quotes and line ends in a cell") {
  const Csv csv = csvOf("Note, Size \n\"a, \"\"b\"\"\nc\",1\n5\" disk,2\n\"\",x\n");
  CHECK(csv.text(0, csv.column("note")) == "a, \"b\"\nc");
  CHECK(csv.text(1, 0) == "5\" disk");
  CHECK_ERROR(csv.numbers({csv.column("Size")}), "table.csv", "line 5, column 2 (\"Size\")", "\"x\" is not a number");
  CHECK_ERROR(csv.labels(0), "line 5, column 1", "missing");
  CHECK_ERROR(csv.column("weight"), "no column \"weight\"", "\"Note\", \"Size\"");
  CHECK_ERROR(csv.text(3, 0), "no row 3");
  CHECK_ERROR(csv.isNumeric(2), "no column 2");
}

TEST_CASE("a header is told from a row, and options settle what the file cannot") {
  CHECK_EQUAL(numbersOfCsv("7\n8\n"), tensor({7, 8}, {2, 1}));
  CHECK_EQUAL(numbersOfCsv("a,b\n1,2\n"), tensor({1, 2}, {1, 2}));
  CHECK_EQUAL(numbersOfCsv("0,1,2\n3,4,5\n"), arange(6).view({2, 3}));
  CHECK_EQUAL(numbersOfCsv("0,1,2\n3,4,5.5\n"), tensor({3, 4, 5.5}, {1, 3}));
  CHECK_EQUAL(numbersOfCsv("2019,2020\n1,2\n", {.header = true}), tensor({1, 2}, {1, 2}));
  CHECK_EQUAL(numbersOfCsv("id,2020\n1,2\n3,4\n", {.header = true}), tensor({1, 2, 3, 4}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("9,9\n1,2\n", {.skipLines = 1}), tensor({1, 2}, {1, 2}));
  CHECK(csvOf(",a\n0,5\n1,6\n").names() == Texts{"", "a"});
  CHECK(csvOf("colour,kind\nred,cat\nred,dog\n").nRows() == 2);
  CHECK(csvOf("red,cat\nred,dog\nblue,cat\n").nRows() == 3);
  CHECK(csvOf("a,b\nc,d\n", {.header = false}).nRows() == 2);

  CHECK_ERROR(csvOf("height\n1,5\n2,25\n"), "line 2", "two columns, or one with a decimal comma");
  CHECK_EQUAL(numbersOfCsv("height\n1,5\n2,25\n", {.separator = ';'}), tensor({1.5, 2.25}, {2, 1}));
  CHECK_ERROR(numbersOfCsv("a;b\n900;1\n1.200;2\n"), "line 3, column 1", "thousands");
  CHECK_EQUAL(numbersOfCsv("a;b\n900;1\n1.200;2\n", {.decimal = ','}), tensor({900, 1, 1200, 2}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("a;b\n900;1,5\n1.200;2\n"), tensor({900, 1.5, 1200, 2}, {2, 2}));
}

TEST_CASE("labels are in order, and spellings of one word are one class") {
  CHECK(csvOf("10\n2\n2.0\n-1\n").labels(0).classes == Texts{"-1", "2", "10"});
  const std::string file = "1,cat\n2,Cat\n3,cat.\n4,ｃａｔ\n5,A\n6,a\n7,cat\n";
  CHECK(csvOf(file).labels(1).classes == Texts{"A", "a", "cat"});
  CHECK(csvOf(file, {.exactLabels = true}).labels(1).classes == Texts{"A", "Cat", "a", "cat", "cat."});
  CHECK(csvOf("1,한\n2,\u1112\u1161\u11AB\n").labels(1).classes == Texts{"한"});
}

TEST_CASE("a bad CSV file is refused with the line and the column, and no row is lost") {
  CHECK_ERROR(csvOf(""), "table.csv", "empty");
  CHECK_ERROR(csvOf("a,b\n"), "no rows");
  CHECK_ERROR(csvOf("PK\3\4\0\0 a workbook"s), "not text");
  CHECK_ERROR(csvOf("a,b,c\n1,2,3\n4,5\n6,7,8\n"), "line 3, column 3", "2 cells", "header has 3");
  CHECK_ERROR(csvOf("a,b\n1,2,3\n4,5\n6,7\n"), "line 2, column 3", "3 cells");
  CHECK_ERROR(csvOf("1,2\n3,4,5\n6,7,8\n"), "line 1", "the others have 3");
  CHECK_ERROR(csvOf("kind,a,b\ncat,1,2\ndog,3,4\nca"), "line 4", "1 cell");
  CHECK_ERROR(csvOf("a,b\n1,2\n3,\"4\n5,6\n"), "line 3, column 2", "never closed");
  CHECK_ERROR(numbersOfCsv("a,b\nfoo,bar\n1,2\n3,4\n"), "line 2, column 1", "\"foo\"");
  CHECK_ERROR(numbersOfCsv("oops,2\n3,4\n5,6\n"), "line 1, column 1", "\"oops\"");
  CHECK_ERROR(csvOf("oops,cat\n3,dog\n5,cat\n").numbers({0}), "line 1, column 1");
  CHECK_ERROR(numbersOfCsv("a;b\n1,5;1\n2,5;2\n3.5;3\n"), "line 4, column 1", "decimal mark ','");
  CHECK_ERROR(csvOf("a,b\n1,1e39\n").numbers(), "line 2, column 2", "too large");
  CHECK_ERROR(numbersOfCsv("a,b\n1,\n3,4\n"), "line 2, column 2", "empty");
  CHECK_ERROR(numbersOfCsv("a,b\n1,2\nn/a,4\n"), "line 3, column 1", "missing");
  const std::vector<double> gaps = values(numbersOfCsv("NA,\n1,2\n3,4\n", {.allowMissing = true}));
  REQUIRE(gaps.size() == 6);
  CHECK((std::isnan(gaps[0]) && std::isnan(gaps[1]) && gaps[2] == 1));
}

TEST_CASE("mutated CSV files are read or refused, and nothing else") {
  const std::string seed = "Title\n\nx;\"y\";kind\ncm;(s);\n1,5;-2;café\n1.234,5;\"4\";\"a\nb\"\n0,25;6%;Tea.\n";
  const auto read = [&] {
    const Csv csv = csvOf(mutated(seed));
    csv.labels(-1);
    csv.numbers({0, 1});
  };
  int refused = 0;
  for (int round = 0; round < 600; ++round) refused += errorMismatch(read, {"table.csv"}).empty() ? 1 : 0;
  CHECK(refused > 100);
  CHECK(refused < 600);
}
