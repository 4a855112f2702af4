/* Prints a site on the terminal. */
#pragma once

#include "core/site/site.h"

void site_report_print(const struct site *site, size_t max_points);
void site_report_print_remarks(const struct site *site);

/* Stores the site in the working directory's fleet.db, and prints what was added, changed and
 * skipped. */
bool site_report_store(struct site *site, bool is_dry_run, struct error *err);
