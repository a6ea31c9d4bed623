(defpackage :shop (:use :cl))
(in-package :shop)

(defconstant +limit+ 10)
(defvar *carts* nil "decoy")
(defstruct item price)
(defstruct (line (:conc-name l-)) count)
(deftype cents () 'integer)
(defclass cart (container audited) ((items :initarg :decoy)))
(define-condition empty-cart (error) ())
(defgeneric total (cart))

;; Sums the decoy items.
(defmethod total ((cart cart))
  "decoy"
  (let ((sum (add-prices cart)))
    (mapcar #'round-up (money:format sum))))

(DEFUN add-prices (cart &optional start) (lambda (x) x))
(defun (setf price) (value item) value)
#| decoy |#
(defmacro with-cart (name &body body) `(progn ,@body))
