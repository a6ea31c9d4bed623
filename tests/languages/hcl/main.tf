terraform {
  required_version = "decoy"
}
variable "region" { default = "decoy" }
locals {
  prefix = lower("decoy-${var.region}")
}

# A decoy bucket.
resource "aws_s3_bucket" "logs" {
  decoy = local.prefix
  tags  = { decoy = 1 }
  lifecycle { prevent_destroy = true }
  policy = <<END
decoy ${data.aws_region.current.name}
END
}
data "aws_region" "current" {}
module "network" { source = "./decoy" }
output "bucket" { value = aws_s3_bucket.logs.id }
provider "aws" {}
