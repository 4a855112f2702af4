/* Checks the types and ranges of the fields that a drone's or a sensor's sample is known to have.
 */
#pragma once

#include "core/telemetry/document.h"
#include "core/telemetry/topic.h"

/* The document must be one object. If a known field has a number in quotes, the document is read
 * again without those quotes, so earlier tokens are no longer valid. */
bool fields_check(struct document *sample, enum stream_kind kind, struct error *err);
