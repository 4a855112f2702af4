/* Recognises a logger's track in a table that has no reader, so that it is not taken for points. */
#pragma once

#include "core/formats/recording.h"

/* Surveyed points may have times too. A track has no names, and its times are close or regular. */
bool timed_table_recognise(const struct recording *file);
