/* Estimates the field that a question asks for, and writes the answer in the question's form. */
#pragma once

#include "ingest/field/inputs.h"
#include "ingest/field/models.h"

enum report_result { REPORT_WRITTEN, REPORT_REFUSED, REPORT_MODEL_FAILED };

/* Appends to `body`, or fills in *err. If there are readings, the model runs in this process. */
enum report_result field_report_write(const struct question *question, const struct inputs *inputs,
                                      const struct model_choice *model, struct buffer *body,
                                      struct error *err);
