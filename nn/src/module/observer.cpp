#include "module/observer.h"

namespace wick::nn {
namespace {

thread_local PassObserver* youngestObserver = nullptr;

}  // namespace

PassObserver::PassObserver() : next_(youngestObserver) { youngestObserver = this; }

PassObserver::~PassObserver() {
  PassObserver** link = &youngestObserver;
  while (*link != nullptr && *link != this) link = &(*link)->next_;
  if (*link == this) *link = next_;
}

bool PassObserver::anyWantsEveryLayer() {
  for (const PassObserver* observer = first(); observer != nullptr; observer = observer->next()) {
    if (observer->wantsEveryLayer()) return true;
  }
  return false;
}

PassObserver* PassObserver::first() { return youngestObserver; }

}  // namespace wick::nn
