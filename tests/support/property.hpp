// rapidcheck with a fixed seed, so that a run in CI can be repeated. Link `rapidcheck`.
#pragma once

#include <sstream>

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include "support/catch.hpp"

/// Fails the current test case, with the smallest counterexample, unless `property` holds every time.
template <typename Property>
void check_property(Property property, int runs = 100) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = runs;
  rc::detail::TestListenerAdapter silence;
  const auto result = rc::detail::checkProperty(rc::detail::toProperty(property), {}, params, silence, {});
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  INFO(report.str());
  CHECK(result.template is<rc::detail::SuccessResult>());
}
