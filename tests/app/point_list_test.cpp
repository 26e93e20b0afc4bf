#include "app/point_list.hpp"

#include "support/errors.hpp"

namespace halocart::app::detail {
namespace {

TEST(PointList, FilesAsPeopleSaveThemGiveTheSamePoints) {
  for (const char* csv :
       {"x,y,z,name\n0.5,1,-2e-1,a\n0,0,3,b c\n",
        "\357\273\277x,y,z,name\r\n0.5,1,-2e-1,a\r\n0,0,3,b c",
        "x,y,z,name\r0.5,1,-2e-1,a\r0,0,3,b c\r",
        "Name, Z, X, Y, depth\n a , -0.2, +.5, 1.0, 7\n\"b c\",3,0,0,8\n",
        "\n;;;\nx;y;z;name\n0,5;1;-0,2;a\n;;;\n\n0;0;3;b c\n",
        "x;y;z;name\n0.5;1;-0.2;a\n0;0;3;b c;;\n",
        "Survey of 3 May, line 2\n\n# by GPS\nx,y,z,name\n0.5,1,-0.2,a\n# moved\n0,0,3,b c\n",
        "sep=;\nx;y;z;name\n0,5;1;-0,2;a\n0;0;3;b c\n",
        "# x y z name\n5.000e-01   1.000e+00  -2.000e-01 a\n  0 0\t3 \"b c\"\n",
        "x (m),y [m],z,name\nm,m,m,\n5.0D-01,1d0,-.2,a\n0,0,3,b c\n",
        "# x\ty\tz\tname\n0.5\t1\t-0.2\ta\n0\t0\t3\tb c\n",
        "\"x\",\"y\",\"z\",\"name\"\n\"0.5\",\"1\",\"-0.2\",\"a\"\n0,0,3,b c\n"}) {
    SCOPED_TRACE(csv);
    const std::vector<ListedPoint> points = parse_point_list(csv, "p.csv");
    ASSERT_EQ(points.size(), 2U);
    EXPECT_EQ(points[0].point, (Point{0.5, 1, -0.2}));
    EXPECT_EQ(points[1].point, (Point{0, 0, 3}));
    EXPECT_EQ(points[0].name, "a");
    EXPECT_EQ(points[1].name, "b c");
  }
}

TEST(PointList, AnUnreadableRowIsNamedByItsLine) {
  const auto parse = [](std::string_view csv) { return parse_point_list(csv, "p.csv"); };
  EXPECT_ERROR("p.csv:4: y is 'two'", parse("x,y,z\r\n1,2,3\r\n\r\n1,two,3\r\n"));
  EXPECT_ERROR("p.csv:2: z is empty", parse("x,y,z\n1,2\n"));
  EXPECT_ERROR("p.csv:2: x is '1 m'", parse("x,y,z\n1 m,2,3\n"));
  EXPECT_ERROR("p.csv:2: x is 'nan'", parse("x,y,z\nnan,2,3\n"));
  for (const std::string cell : {"inf", "1e999", "1e", "+-1", ".", "1.5.2", "0x10"})
    EXPECT_ERROR("p.csv:2: x is '" + cell + "'", parse("x,y,z\n" + cell + ",2,3\n"));
  EXPECT_ERROR("p.csv:2: it has 6 cells", parse("x,y,z\n0,5,0,5,0,5\n"));
  EXPECT_ERROR("p.csv:2: y is '1.234', but earlier", parse("x;y;z\n0,5;1.234;0\n"));
  EXPECT_ERROR("p.csv:1: these numbers need a header", parse("1,2,3\n"));
  EXPECT_ERROR("p.csv:2: it seems to give units", parse("x,y,z\nkm,km,m\n1,2,3\n"));
  EXPECT_ERROR("p.csv:2: it has one cell", parse("x,y,z\n1 2 3\n"));
  EXPECT_ERROR("lack the header", parse("east,north,up\na,b,c\n"));
  for (const std::string name : {"a\x1b[2J", "\"a\tb\"", "\"a\nb\""})
    EXPECT_ERROR("the name has a control character", parse("x,y,z,name\n1,2,3," + name));
  EXPECT_ERROR("p.csv:2: the name is not UTF-8", parse("x,y,z,name\n1,2,3,caf\xe9\n"));
  EXPECT_ERROR("the column x twice", parse("x,y,z,X\n1,2,3,4\n"));
  EXPECT_ERROR("p.csv:2: a quotation mark", parse("x,y,z,name\n1,2,3,\"open\n"));
  EXPECT_ERROR("has no points", parse("x,y,z\n"));
  EXPECT_ERROR("has no points", parse(""));
  EXPECT_ERROR("not UTF-8", parse({"\xff\xfe"
                                   "x\0,\0",
                                   6}));
}

}  // namespace
}  // namespace halocart::app::detail
