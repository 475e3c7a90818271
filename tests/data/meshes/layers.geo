// Two layers in series: "rock" for x < 1 and "fault zone" for 1 < x < 3.
DefineConstant[quads = 0, solid = 0];
Point(1) = {0, 0, 0, 0.6}; Point(2) = {1, 0, 0, 0.6}; Point(3) = {3, 0, 0, 0.6};
Point(4) = {3, 1, 0, 0.6}; Point(5) = {1, 1, 0, 0.6}; Point(6) = {0, 1, 0, 0.6};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {4, 5};
Line(5) = {5, 6}; Line(6) = {6, 1}; Line(7) = {2, 5};
Curve Loop(1) = {1, 7, 5, 6}; Plane Surface(1) = {1};
Curve Loop(2) = {2, 3, 4, -7}; Plane Surface(2) = {2};
If (quads) Recombine Surface{2}; EndIf
// The tags differ from those of the geometry, and the groups overlap.
If (solid)
  If (quads) Extrude {0, 0, 1} { Surface{1, 2}; Layers{2}; Recombine; }
  Else Extrude {0, 0, 1} { Surface{1, 2}; } EndIf
  Physical Volume("rock", 2) = {1}; Physical Volume("fault zone", 1) = {2};
  Physical Volume("all", 9) = {1, 2};
  Physical Surface("inlet", 3) = Surface In BoundingBox{-0.1, -1, -1, 0.1, 2, 2};
  Physical Surface(6) = Surface In BoundingBox{2.9, -1, -1, 3.1, 2, 2};
Else
  Physical Surface("rock", 2) = {1}; Physical Surface("fault zone", 1) = {2};
  Physical Surface("all", 9) = {1, 2};
  Physical Curve("inlet", 3) = {6}; Physical Curve(6) = {3};
EndIf
