// Feeds each input to the CSV reader. Its length chooses the options.
#include "input.h"

#include <wick/data/csv.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wick::data::CsvOptions options{.skipLines = size % 7 == 0 ? 1 : 0, .allowMissing = size % 2 == 0};
  if (size % 5 < 2) options.header = size % 5 == 0;
  if (size % 11 == 0) options.separator = ' ';
  options.exactLabels = size % 3 == 0;
  fuzz::attempt([&] {
    const wick::data::Csv csv(fuzz::fileWith(data, size), options);
    fuzz::attempt([&] { csv.numbers(); });
    fuzz::attempt([&] { csv.labels(-1); });
    csv.countText(0);
    csv.column(csv.names()[0]);
  });
  return 0;
}
