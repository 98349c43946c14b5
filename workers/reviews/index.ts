import type { Subject } from "../api/operation.ts";
import { getObservation, listObservations } from "./observations.ts";
import { requestReview } from "./requests.ts";
import { cancelReview, getReview, listReviews } from "./reviews.ts";

export const reviewsSubject: Subject = {
  title: "Reviews",
  operations: [
    requestReview,
    listReviews,
    getReview,
    cancelReview,
    listObservations,
    getObservation,
  ],
};
