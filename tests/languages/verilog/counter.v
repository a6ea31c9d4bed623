/* decoy */
module counter (clk, done);
  parameter LIMIT = 10;
  input clk;
  output done;
  reg [3:0] count;

  function [3:0] next;
    input [3:0] now;
    next = now + 1;
  endfunction

`ifdef FAST
  assign done = 1'b1;
`else
  assign done = count == LIMIT;
`endif
  always @(posedge clk) count <= next(count);
endmodule
