#pragma once

#include "core/loop.h"

namespace wick::portable {

template <class T>
struct Labels {
  const int64_t* values;
  const T* weights;
  int64_t classes;
  int64_t ignored;

  /// 0 for a label that is ignored or out of range.
  WICK_PORTABLE T weightOf(int64_t row) const {
    const int64_t label = values[row];
    return label < 0 || label >= classes || label == ignored ? 0 : weights != nullptr ? weights[label] : 1;
  }
};

template <class T>
struct ClassLossTerms {
  T* terms;
  const T* logProbabilities;
  Labels<T> labels;
  int64_t rows;

  WICK_PORTABLE void operator()(int64_t row) const {
    const T weight = labels.weightOf(row);
    terms[row] = weight == 0 ? 0 : -weight * logProbabilities[row * labels.classes + labels.values[row]];
    terms[rows + row] = weight;
  }
};

/// Each thread does `run` neighbouring classes of one row.
template <class T>
struct ClassLossGradient {
  T* to;
  const T* probabilities;
  Labels<T> labels;
  const T* total;
  int64_t run;

  WICK_PORTABLE void operator()(int64_t index) const {
    const int64_t begin = index * run;
    const int64_t row = quotient(begin, labels.classes);
    const int64_t target = row * labels.classes + labels.values[row];
    const T weight = labels.weightOf(row);
    const T factor = weight / (total != nullptr && *total != 0 ? *total : 1);
    const T* const from = weight != 0 ? probabilities : nullptr;
    for (int64_t i = begin; i < begin + run; ++i) to[i] = from != nullptr ? from[i] * factor : 0;
    if (weight != 0 && target >= begin && target < begin + run)
      to[target] = ((from != nullptr ? from[target] : 0) - 1) * factor;
  }
};

}  // namespace wick::portable
