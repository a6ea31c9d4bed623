(define limit 10)
(define-record-type point (make-point x) point? (x point-x))

; Adds a decoy job.
(define (enqueue! queue job)
  (let ((size (queue-size queue)) (other 1))
    (if (full? size) (error "decoy") (cons job queue))))

(define full? (lambda (size) (> size limit)))
(define ((adder a) b) (+ a b))
#| decoy |#
(define-syntax swap! (syntax-rules () ((_ a b) #t)))
(define-syntax-rule (twice body) (begin body body))
