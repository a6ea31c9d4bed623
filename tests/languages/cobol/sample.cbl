000100 IDENTIFICATION DIVISION.                                         decoy001
000200 PROGRAM-ID. PAYROLL.
000300* decoy
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT STAFF-FILE ASSIGN TO "decoy".
       DATA DIVISION.
       FILE SECTION.
       FD  STAFF-FILE.
       01  STAFF-RECORD.
           05  STAFF-NAME      PIC X(20).
           05  FILLER          PIC X.
       WORKING-STORAGE SECTION.
       COPY RATES.
       77  WS-TOTAL            PIC 9(5) VALUE 0.
       01  WS-DONE             PIC X VALUE 'N'.
           88  ALL-DONE        VALUE 'Y'.
       PROCEDURE DIVISION.
       MAIN-LINE SECTION.
       000-START.
           PERFORM 100-ADD-PAY THRU 100-EXIT UNTIL ALL-DONE
           CALL 'TAXCALC' USING WS-TOTAL
           EXEC SQL
               SELECT PAY INTO :WS-TOTAL FROM STAFF
           END-EXEC
           STOP RUN.
       100-ADD-PAY.
           ADD 1 TO WS-TOTAL *> decoy
           GO TO 100-EXIT.
       100-EXIT.
           EXIT.
