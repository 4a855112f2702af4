/* Distances and offsets between places on the Earth. */
#include "core/geo/geo.h"
#include "tests/support/unit.h"

TEST(a_degree_has_its_published_length)
{
    /* At 45 degrees on WGS 84: 111,132 m of latitude and 78,847 m of longitude. */
    struct geo_offset offset =
        geo_between((struct geo_point){ 44.995, 0 }, (struct geo_point){ 45.005, 0.01 });

    assert_near(offset.north_m, 1111.32, 0.01);
    assert_near(offset.east_m, 788.47, 0.01);
}

TEST(moving_and_measuring_agree_across_the_date_line)
{
    struct geo_point from = { -16.5, 179.999 };
    struct geo_point to = geo_moved(from, (struct geo_offset){ 3000, 4000 });

    assert_true(to.longitude_deg < 0);
    assert_near(geo_distance_m(from, to), 5000, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_degree_has_its_published_length),
        cmocka_unit_test(moving_and_measuring_agree_across_the_date_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
