/* Finds the records in a ULog file, whose format PX4's user guide specifies. px4_log.c knows what
 * the records mean. */
#pragma once

#include "core/formats/recording.h"
#include "core/import/log_record.h"

/* Beside the topics that the log subscribes to, a reader may ask for these. */
#define ULOG_TEXT "(text)"   /* a logged string, with the fields level, timestamp and text */
#define ULOG_VALUE "(value)" /* a parameter or a piece of information, as a record's only field */

bool ulog_recognise(const struct recording *file);

/* Gives each topic the records of its first instance, until *ok is false. Damaged bytes are
 * skipped, and counted in the recording. Fails if the file needs a newer reader. */
bool ulog_walk(struct recording *file, const struct log_topic *topics, void *context,
               const bool *ok, struct error *err);
