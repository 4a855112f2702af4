/* The equipment report: a vehicle's equipment as a short text, which travels in the spare room of
 * the vehicle's statuses and is stored by the ground. docs/mesh.md gives the format. */
#pragma once

#include "core/equipment/equipment.h"

enum { EQUIPMENT_REPORT_BYTES = 352, EQUIPMENT_PART_BYTES = 64 };

/* Zeroed, it is no report. */
struct equipment_report {
    uint32_t hash; /* of the whole text; never 0 */
    char text[EQUIPMENT_REPORT_BYTES];
};

/* What one status carries: nothing, only the hash, or also some of the text. */
struct equipment_part {
    uint32_t hash;
    size_t offset;
    size_t length;
    uint8_t bytes[EQUIPMENT_PART_BYTES];
};

/* Whether the text can be a name or a unit in a report: UTF-8 without control characters, of 1 to
 * size - 1 bytes. */
bool equipment_is_label(const char *text, size_t length, size_t size);

struct equipment_report equipment_report_write(const struct equipment *equipment);

/* Returns false if the text is not a report. */
bool equipment_report_read(const char *text, struct equipment *equipment);

/* As much of the text from `offset` on as a part can hold. Past the end, it starts again. */
struct equipment_part equipment_report_part(const struct equipment_report *report, size_t offset);

/* Parts may arrive in any order, and a part with a new hash begins a new report. Returns true if
 * the text is now whole. */
bool equipment_report_add(struct equipment_report *report, const struct equipment_part *part);
