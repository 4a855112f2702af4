/* Recognises what Bandada writes for other programs, and does not read back: measurements, fields,
 * geotags and tracks. Each has places, so a site's readers would take it for points. */
#pragma once

#include "core/formats/recording.h"

/* Also after a spreadsheet has saved the table again. */
bool results_recognise_table(const struct recording *file);

/* GeoJSON, KML or GPX. */
bool results_recognise_layer(struct recording *file);
