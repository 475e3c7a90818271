// A section of an aquifer, 1000 m by 400 m, with a fault and a well.
//   gmsh -2 aquifer.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {0, 0, 0, 1000, 400};
Point(11) = {380, 0, 0}; Point(12) = {440, 0, 0}; Point(13) = {560, 400, 0}; Point(14) = {500, 400, 0};
Line(11) = {11, 12}; Line(12) = {12, 13}; Line(13) = {13, 14}; Line(14) = {14, 11};
Curve Loop(11) = {11, 12, 13, 14}; Plane Surface(2) = {11};
Disk(3) = {750, 200, 0, 20};
BooleanDifference{ Surface{1}; Delete; }{ Surface{3}; Delete; }
BooleanFragments{ Surface{1, 2}; Delete; }{}

Physical Surface("sand") = Surface In BoundingBox{-1, -1, -1, 501, 401, 1};
Physical Surface("fault") = Surface In BoundingBox{379, -1, -1, 561, 401, 1};
Physical Surface("gravel") = Surface In BoundingBox{439, -1, -1, 1001, 401, 1};
Physical Curve("river") = Curve In BoundingBox{-1, -1, -1, 1, 401, 1};
Physical Curve("well") = Curve In BoundingBox{729, 179, -1, 771, 221, 1};
Mesh.MeshSizeMax = 30;
Mesh.MeshSizeFromCurvature = 16;
