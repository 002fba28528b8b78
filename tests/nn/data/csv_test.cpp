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

int64_t rowsOfCsv(const std::string& text, const CsvOptions& options = {}) { return csvOf(text, options).nRows(); }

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
      "1.5 -2 café\n1234.5 4 tea\n0.25 6 café\n",
      "Drinks sold in one week\n     x   y  kind \n   1.5  -2  café \n1234.5   4  tea  \n  0.25   6  café \n",
      "# Drinks, by size\n# x y kind\n1.5e+00 -2.0e+00 café\n1.2345e+03 4.0e+00 tea\n2.5e-01 6.0e+00 café\n",
      "1.5   -2\t\"café\"\n1234.5   4\t\"tea\"\n0.25   6\t\"café\"\n",
      "Drinks this week\nx y kind\n1.5 -2 café\n1234.5 4 tea\n0.25 6 café\n\nSource: the till\n",
      "x y kind\n1,5 -2 café\n1234,5 4 tea\n0,25 6 café\n",
      "x;y;kind\n₹1,5;-2\u2009;café\n1\u2007234,5;4 ₽;tea\n0,25;6;café\n",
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

TEST_CASE("quotes keep separators, quotes and line ends in a field") {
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

TEST_CASE("labels that Unicode holds to be the same are one class, and no others") {
  CHECK(csvOf("1,Việt\n2,Vie\u0323\u0302t\n3,Vie\u0302\u0323t\n4,Viê\u0323t\n").labels(1).classes == Texts{"Việt"});
  CHECK(csvOf("1,m²\n2,m2\n").labels(1).classes.size() == 2);
  CHECK_ERROR(numbersOfCsv("a,b\n1,2\n3,4\n5²,6\n"), "not a number");
  CHECK(csvOf("Größe,Ёж\n1,2\n").column("ёж") == 1);
}

TEST_CASE("exact labels keep every spelling of a number apart") {
  const std::string file = "x,v\n1,1.1\n2,1.10\n3,007\n4,7\n5,10\n6,7\n";
  CHECK(csvOf(file, {.exactLabels = true}).labels(1).classes == Texts{"1.1", "1.10", "007", "7", "10"});
  CHECK(csvOf(file).labels(1).classes == Texts{"1.1", "7", "10"});
}

TEST_CASE("a missing label is no class") {
  for (const std::string gap : {"NA", "n/a", "NaN", "null", "?", ""}) {
    CAPTURE(gap);
    const std::string file = "size,kind\n1,a\n2," + gap + "\n3,b\n";
    CHECK_ERROR(csvOf(file).labels(1), "line 3, column 2", "missing");
    const wick::data::Labels labels = csvOf(file, {.allowMissing = true}).labels(1);
    CHECK(labels.classes == Texts{"a", "b"});
    CHECK_EQUAL(labels.indices, tensor({0, -1, 1}));
  }
  CHECK_EQUAL(csvOf("1,5\n2,-\n3,6\n", {.allowMissing = true}).labels(1).indices, tensor({0, -1, 1}));
  CHECK(csvOf("1,None\n2,-\n3,Na\n").labels(1).classes == Texts{"-", "Na", "None"});
  CHECK(csvOf("1,EU\n2,NA\n", {.exactLabels = true}).labels(1).classes == Texts{"EU", "NA"});
  CHECK(csvOf("a,b\n1,Q/1\n2,NA\n3,7\n4,8\n").countText(1) == 1);
}

TEST_CASE("a space separates columns when nothing else does") {
  CHECK_EQUAL(numbersOfCsv("5 123\n7 250\n12 999\n"), tensor({5, 123, 7, 250, 12, 999}, {3, 2}));
  CHECK_EQUAL(numbersOfCsv("x y\n5 123\n7 250\n"), tensor({5, 123, 7, 250}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("Results\n1.0 2.0\n3.0 4.0"), tensor({1, 2, 3, 4}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv(" 1  2\n10 20\n", {.separator = ' '}), tensor({1, 2, 10, 20}, {2, 2}));
  CHECK(csvOf("a b c\n1  3\n4 5 6\n7 8 \n", {.separator = ' '}).text(0, 2) == "3");
  CHECK(csvOf("name size\n\"New York\" 1\nOslo 2\n").text(0, 0) == "New York");
  CHECK_ERROR(csvOf("1 2 3\n4 5\n6 7 8\n9 8 7\n"), "line 2", "2 fields");

  CHECK_EQUAL(numbersOfCsv("5 123;2\n7 250;3\n"), tensor({5123, 2, 7250, 3}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("5 123\t2\n7 250\t3\n"), tensor({5123, 2, 7250, 3}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("1, 2\n3, 4\n"), tensor({1, 2, 3, 4}, {2, 2}));
  CHECK_EQUAL(numbersOfCsv("price\n5 123\n7 250\n"), tensor({5123, 7250}, {2, 1}));
  CHECK_EQUAL(numbersOfCsv("5 123\n900\n7 250\n"), tensor({5123, 900, 7250}, {3, 1}));
  CHECK_EQUAL(numbersOfCsv("5 €\n7 €\n"), tensor({5, 7}, {2, 1}));
  for (const char* file : {"New York\nLos Angeles\nNew York\n", "room\nRoom 12\nRoom 14\n"})
    CHECK(csvOf(file).nColumns() == 1);
  for (const char* file : {"label\ttokens\n0\t1 2 3\n1\t4 5 6\n", "0,1 2 3\n1,4 5 6\n"})
    CHECK(csvOf(file).nColumns() == 2);
}

TEST_CASE("a row that could be data is data") {
  CHECK(rowsOfCsv("op,a,b\nmax,1,2\nmin,3,4\nmean,3,4\nsum,5,6\n") == 4);
  CHECK(rowsOfCsv("op,a,b\nmax,1,2\nmin,3,4\nsum,4,9\n") == 3);
  CHECK(rowsOfCsv("firm,a,b\nShell,10,0\nBP,30,0\nTotal,25,0\n") == 3);
  CHECK(rowsOfCsv("size,w\nL,-\nS,30\nM,40\nL,22\n") == 4);
  CHECK(rowsOfCsv("a,b\n-,-\n1,2\n3,4\n", {.allowMissing = true}) == 3);
  CHECK(rowsOfCsv("0,1,2\n3,4,5.5\n0,1,2\n3,4,5.5\n") == 3);
  CHECK(rowsOfCsv("cat\ndog\ncat\nbird\n") == 4);
  CHECK(rowsOfCsv("red,cat\nblue,dog\nred,cat\nred,bird\n") == 4);
  CHECK(rowsOfCsv("cat,,,\ndog,1,2,3\ncat,4,5,6\ndog,7,8,9\n") == 4);
  CHECK(rowsOfCsv("kind,a,b,c\ndog,1,2,3\ncat,4,5,6\ndog,7,8,9\n\ncat,,,\n") == 4);
  CHECK(rowsOfCsv("a,b\n1,2\n\"\",\"\"\n3,4\n", {.allowMissing = true}) == 3);

  const Tensor gaps = numbersOfCsv("y\n\"\"\n1\n\"\"\n3\n\"\"\n", {.allowMissing = true});
  CHECK_EQUAL(where(gaps == gaps, gaps, zerosLike(gaps)), tensor({0, 1, 0, 3, 0}, {5, 1}));
  CHECK_ERROR(numbersOfCsv("y\n1\n\"\"\n3\n"), "line 3", "empty");
}

TEST_CASE("rows of totals and of units are passed over") {
  CHECK(rowsOfCsv("fruit,a,b\nfig,1,2\nplum,3,4\nsum,4,6\n") == 2);
  CHECK(rowsOfCsv("fruit;a;mean\nfig;1.000,5;2\nplum;3,25;4\nSumme;1.003,8;3\n") == 2);
  CHECK(rowsOfCsv("fruit,a,kind\nfig,1,x\nplum,3,y\nTotal,2,\n") == 2);
  CHECK(rowsOfCsv("size,w\n-,kg\nS,30\nM,40\n", {.allowMissing = true}) == 2);
}

TEST_CASE("every line that is passed over is listed") {
  using Kind = Csv::PassedOver::Kind;
  const Csv csv =
      csvOf("junk\nDrinks,2024,,\n\n,,\na,b,c,d\ncm,kg,-,-\n1,2,3,4\na,b,c,d\n5,6,7,8\nTotal,8,10,12\n\nThe end\n",
            {.skipLines = 1});
  CHECK(csv.nRows() == 2);
  using Entry = std::tuple<Kind, int64_t, int64_t, std::string>;
  std::vector<Entry> found;
  for (const auto& [kind, line, count, text] : csv.passedOver()) found.emplace_back(kind, line, count, text);
  CHECK(found == std::vector<Entry>{{Kind::Skipped, 1, 1, ""},
                                    {Kind::Title, 2, 1, "Drinks,2024"},
                                    {Kind::Blank, 3, 2, ""},
                                    {Kind::Units, 6, 1, "cm,kg,-,-"},
                                    {Kind::RepeatedHeader, 8, 1, "a,b,c,d"},
                                    {Kind::Totals, 10, 1, "Total,8,10,12"},
                                    {Kind::Blank, 11, 1, ""},
                                    {Kind::Note, 12, 1, "The end"}});
  CHECK(csvOf("a,b\n1,2\n").passedOver().empty());
}

TEST_CASE("a bad CSV file is refused with the line and the column, and no row is lost") {
  CHECK_ERROR(csvOf(""), "table.csv", "empty");
  CHECK_ERROR(csvOf("a,b\n"), "no rows");
  CHECK_ERROR(csvOf("PK\3\4\0\0 a workbook"s), "not text");
  CHECK_ERROR(csvOf("a,b,c\n1,2,3\n4,5\n6,7,8\n"), "line 3, column 3", "2 fields", "header has 3");
  CHECK_ERROR(csvOf("a,b\n1,2,3\n4,5\n6,7\n"), "line 2, column 3", "3 fields");
  CHECK_ERROR(csvOf("1,2\n3,4,5\n6,7,8\n"), "line 1", "the others have 3");
  CHECK_ERROR(csvOf("kind,a,b\ncat,1,2\ndog,3,4\nca"), "line 4", "1 field");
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
