#define DOCTEST_CONFIG_IMPLEMENT
#include "support/support.h"

#include <hwy/targets.h>

#include <iostream>
#include <map>

namespace {

bool ranNothing = false;

/// Gives every test the same start, whichever ran before it, and says why tests were skipped.
struct FreshStart : doctest::IReporter {
  explicit FreshStart(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& /*test*/) override {
    wick::manualSeed(1);
    wick::setNumThreads(2);
    wick::emptyCache();  // the fake GPU pays at each launch for every page that is held
  }
  void test_case_reenter(const doctest::TestCaseData& test) override { test_case_start(test); }
  void test_case_skipped(const doctest::TestCaseData& test) override {
    if (test.m_skip && test.m_description != nullptr) skipped[test.m_description].emplace_back(test.m_name);
  }
  void test_run_end(const doctest::TestRunStats& stats) override {
    ranNothing = stats.numTestCasesPassingFilters == 0;
    for (const auto& [reason, names] : skipped) {
      std::cout << "skipped " << names.size() << " (" << reason << ")\n";
      for (size_t i = 0; ranNothing && i < names.size(); ++i) std::cout << "  " << names[i] << '\n';
    }
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}

  std::map<std::string, std::vector<std::string>> skipped;  ///< names, by reason
};

REGISTER_LISTENER("fresh start", 1, FreshStart);

}  // namespace

// One test asks for more memory than there is, and expects to be told so.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
extern "C" const char* __tsan_default_options() { return "allocator_may_return_null=1"; }

// WICK_TEST_VECTORS=avx2 or portable runs the kernels for narrower vectors than the processor's best.
int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  if (const char* vectors = std::getenv("WICK_TEST_VECTORS")) {
    const int64_t wanted = std::string(vectors) == "avx2" ? HWY_AVX2 : HWY_EMU128 | HWY_SCALAR;
    if ((hwy::SupportedTargets() & wanted) == 0) {
      std::cout << "skipped: this processor has no " << vectors << '\n';
      return kSkipped;
    }
    hwy::SetSupportedTargetsForTest(wanted);
  }
  if (test::device().isCuda() && wick::cudaDeviceCount() == 0) {
    std::cout << "skipped: this machine has no GPU\n";
    return kSkipped;
  }
  const int status = doctest::Context(argc, argv).run();
  return status == 0 && ranNothing ? kSkipped : status;
}
