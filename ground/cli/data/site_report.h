/* Prints a site on the terminal. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"

void site_report_print(const struct site *site, size_t max_points);

/* Takes what terrain_summary gives for a site that has a terrain. */
void site_report_print_terrain(const json_t *terrain);

void site_report_print_remarks(const struct site *site);

/* Stores the site in the working directory's fleet.db, and prints what was added, changed and
 * skipped. */
bool site_report_store(struct site *site, bool is_dry_run, struct error *err);
