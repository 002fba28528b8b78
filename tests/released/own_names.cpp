// A program of version 0.1.0 may have classes of its own under names that wick has taken since.
#include <wick/nn.h>

using namespace wick;
using namespace wick::nn;

#define OWN_CLASS(Name) \
  struct Name {};       \
  static_assert(std::is_empty_v<Name>);
#include "later_names.h"
