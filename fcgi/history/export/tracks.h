/* What the map formats share: a drone's samples make a track, and a reading with a position makes a
 * spot. Samples without a fix are in neither. */
#pragma once

#include "fcgi/history/export/export.h"

/* A sample that has a place. Its coordinates are as they were sent. */
struct fix {
    const struct sample *sample;
    const struct token *payload;
    const struct token *latitude;
    const struct token *longitude;
    const struct token *altitude; /* may be NULL */
};

struct track {
    struct stream_name stream;
    int64_t count; /* of its fixes so far */
    int64_t start_ms;
    int64_t end_ms;
    double distance_m;
    bool has_altitude; /* in its first fix */
};

struct tracks_format {
    const char *opening;
    void (*write_spot)(struct buffer *output, const struct fix *fix, bool is_first_feature);
    void (*write_corner)(struct buffer *output, const struct fix *fix);
    const char *between_corners;
    /* A track of one fix is a point, since a line needs two. */
    void (*open_track)(struct buffer *output, const struct track *track, bool is_first_feature);
    void (*close_track)(struct buffer *output, const struct track *track);
    const char *closing;
};

bool tracks_export(struct export *export, const struct tracks_format *format, struct error *err);

/* longitude,latitude[,altitude] */
void tracks_append_coordinates(struct buffer *output, const struct fix *fix);
