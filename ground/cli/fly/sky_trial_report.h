/* Writes the reply of a sky trial for people and for spreadsheets. */
#pragma once

#include <stdio.h>

#include "core/base/json.h"

void sky_trial_report_table(const json_t *reply, struct buffer *text);

/* One row for each policy, model, time and ahead. */
void sky_trial_report_csv(const json_t *reply, struct buffer *text);

/* Prints what the scripts printed. */
void sky_trial_report_printed(const json_t *reply, FILE *stream);

/* Prints the cause of each failed row, and returns whether there is any. */
bool sky_trial_report_failures(const json_t *reply, FILE *stream);
