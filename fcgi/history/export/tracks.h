/* What GeoJSON, KML and GPX share: a drone's samples become a track, and a sensor's reading becomes
 * a marker. Samples without a position fix are left out. */
#pragma once

#include "fcgi/history/export/export.h"

/* A sample that has a position. The coordinates keep the digits that their sender wrote. */
struct fix {
    const struct sample *sample;
    const struct token *payload;
    const struct token *latitude;
    const struct token *longitude;
    const struct token *altitude; /* may be NULL */
};

struct track {
    struct stream_name stream;
    int64_t count; /* how many fixes it has so far */
    int64_t start_ms;
    int64_t end_ms;
    double distance_m;
    bool has_altitude; /* whether its first fix has an altitude */
};

struct tracks_format {
    const char *opening;
    void (*write_marker)(struct buffer *output, const struct fix *fix, bool is_first_feature);
    void (*write_vertex)(struct buffer *output, const struct fix *fix);
    const char *between_vertices;
    /* A track with only one fix is written as a point, because a line needs two. */
    void (*open_track)(struct buffer *output, const struct track *track, bool is_first_feature);
    void (*close_track)(struct buffer *output, const struct track *track);
    const char *closing;
};

bool tracks_export(struct export *export, const struct tracks_format *format, struct error *err);

/* Appends longitude,latitude[,altitude]. */
void tracks_append_coordinates(struct buffer *output, const struct fix *fix);
