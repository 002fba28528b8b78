#pragma once

#include "data/csv/records.h"

namespace wick::data::csv {

/// What is between the fields of this text, as its first records show. `given` leaves only how spaces are used to find.
Separator findSeparator(std::string_view text, std::optional<char> given);

}  // namespace wick::data::csv
