#include "ground/terrain/lift_span.h"

bool lift_span_is_empty(struct lift_span span)
{
    return span.low_m > span.high_m;
}

bool lift_span_holds(struct lift_span span, int32_t lift_m)
{
    return lift_m >= span.low_m && lift_m <= span.high_m;
}

struct lift_span lift_span_where(struct lift_span span, const struct flight_limits *limits,
                                 bool (*holds)(const void *context, const struct flight_limits *),
                                 const void *context)
{
    struct flight_limits tried = *limits;
    struct lift_span change = span;

    if (lift_span_is_empty(span)) {
        return span;
    }
    tried.lift_m = span.low_m;
    bool holds_low = holds(context, &tried);
    tried.lift_m = span.high_m;
    if (holds(context, &tried) == holds_low) {
        return holds_low ? span : (struct lift_span){ 1, 0 };
    }
    while (change.high_m - change.low_m > 1) {
        tried.lift_m = change.low_m + (change.high_m - change.low_m) / 2;
        *(holds(context, &tried) == holds_low ? &change.low_m : &change.high_m) = tried.lift_m;
    }
    return holds_low ? (struct lift_span){ span.low_m, change.low_m }
                     : (struct lift_span){ change.high_m, span.high_m };
}
