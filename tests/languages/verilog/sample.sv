`timescale 1ns/1ps
`include "bus_defs.svh"
`define WIDTH 8
`define MAX(a, b) ((a) > (b) ? (a) : (b))

package bus_pkg;
  localparam int DEPTH = 4;
  typedef enum logic [1:0] {IDLE, BUSY} state_t;
  typedef struct packed {
    logic [7:0] addr;
  } request_t;
  typedef logic [7:0] byte_t;

  function automatic int parity(input int word);
    int sum = 0;
    return sum ^ word;
  endfunction
endpackage

interface bus_if (input logic clk);
  logic ready;
  modport master (input ready);
endinterface

// decoy
module fifo import bus_pkg::*; #(parameter SIZE = 16) (
  input  wire clk,
  output reg [`WIDTH-1:0] data
);
  import bus_pkg::parity;
  wire full, empty;
  state_t state;

  counter #(.LIMIT(SIZE)) u_count (.clk(clk), .done(full));
  adder u_add (clk, empty);

  task flush;
    $display("decoy");
  endtask

  always @(posedge clk) begin : step
    data <= parity(`MAX(1, 2)) + bus_pkg::parity(1);
    if (full) flush();
    flush;
  end
endmodule : fifo

class driver extends base_driver #(request_t) implements runner;
  `uvm_component_utils(driver)
  packet last;

  function new(string name);
    super.new(name);
  endfunction

  extern task send(packet item);

  virtual function void build_phase(uvm_phase phase);
    packet item = new();
    item.seal(1);
    this.last.seal(2);
    last = packet::create("decoy");
  endfunction
endclass

task driver::send(packet item);
  item.seal(3);
endtask
