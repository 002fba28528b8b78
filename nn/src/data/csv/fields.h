// What the text of one field means.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wick::data::csv {

/// Without spaces at its ends, no-break ones included.
std::string_view trimmed(std::string_view text);
/// In Unicode's composed form, with ASCII for full-width characters, no-break spaces and minus signs.
std::string normalised(std::string_view text);
/// That, in lower case as far as it is ASCII.
std::string folded(std::string_view text);
/// That, in lower case in every script.
std::string caseless(std::string_view text);

/// Empty, "NA", "NaN" and the like.
bool isMissing(std::string_view field);
/// Those of them that are no class among words, as "None", "-" and sodium's "Na" may be.
bool isMissingWord(std::string_view field);
/// With this decimal mark. The other mark may group thousands.
std::optional<double> numberIn(std::string_view field, char decimal);
/// With either mark, and not missing.
bool isNumber(std::string_view field);
/// "kg", "-" for none, or anything in brackets.
bool isUnit(std::string_view field);
/// "Total", "sum" and the like.
bool isTotalsLabel(std::string_view field);

}  // namespace wick::data::csv
