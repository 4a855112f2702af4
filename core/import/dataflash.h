/* Finds the records in ArduPilot's DataFlash log, in its binary form or as the text that Mission
 * Planner converts it to. ardupilot_log.c knows what the records mean. */
#pragma once

#include "core/formats/recording.h"
#include "core/import/log_record.h"

bool dataflash_recognise(const struct recording *file);

/* Gives each topic its records, until *ok is false. Damaged bytes are skipped, and counted in the
 * recording. */
void dataflash_walk(struct recording *file, const struct log_topic *topics, void *context,
                    const bool *ok);
